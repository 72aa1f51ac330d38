"""Weighted and stochastic deterministic automata, and the algorithms over their tables."""
