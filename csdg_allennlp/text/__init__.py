"""Cutting text into sentences, units and word pieces, and grouping them into batches."""
