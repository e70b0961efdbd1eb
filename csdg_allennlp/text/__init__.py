"""Raw text to sentences, words, word pieces and batches."""
