"""The steps from scores to sentences. Each takes a `Batch`, and `steps` lists their order."""
