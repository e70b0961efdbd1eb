"""Batching, optimisation, metrics and trainer callbacks."""
