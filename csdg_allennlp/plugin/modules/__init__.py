"""Embedders, encoders and scorers."""
