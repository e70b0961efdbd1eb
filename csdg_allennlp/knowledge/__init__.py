"""Entity knowledge: the index, mentions and their types."""
