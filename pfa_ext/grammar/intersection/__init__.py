"""A grammar run through a DFA, and the two ways to solve their joint equations."""
