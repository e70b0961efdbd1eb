"""One head for each task: what it learns from a sentence, its logits and its loss."""
