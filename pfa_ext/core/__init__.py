"""Errors, weights, words, samples and numerical routines that every other folder uses."""
