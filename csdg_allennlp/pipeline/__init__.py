"""Text to words, knowledge, scores and graphs, over any backend."""
