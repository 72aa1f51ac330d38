"""The total weight of a word, summed over its trees, and of a length."""
