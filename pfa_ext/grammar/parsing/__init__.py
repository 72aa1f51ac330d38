"""Best and k-best parses: the Viterbi chart, and the derivations that are read off it."""
