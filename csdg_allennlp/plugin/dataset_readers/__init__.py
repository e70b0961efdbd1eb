"""Readers, with the fields and token indexers that they use."""
