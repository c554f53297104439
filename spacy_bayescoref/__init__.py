"""Bayesian coreference resolution for spaCy."""
