"""Learning stochastic automata from samples."""
