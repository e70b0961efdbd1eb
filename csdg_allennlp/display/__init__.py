"""Arc diagrams and training plots."""
