"""The fixed-point equations of a grammar, and what they say of stopping, length and entropy."""
