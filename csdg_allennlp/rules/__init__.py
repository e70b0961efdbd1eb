"""What the characters of a text say about its words, names, times and amounts."""
