"""A grammar run through a DFA: the probability of a pattern, and the nearest SDFA on the DFA.

An unknown (symbol, p, q) is the probability that the symbol derives a word that leads from state
p to state q (Bar-Hillel, Perles and Shamir 1961; Nederhof and Satta 2003).
"""
