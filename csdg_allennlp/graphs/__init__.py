"""Sentences, their file formats, scoring and decoding."""
