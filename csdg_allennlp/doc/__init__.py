"""Words, arcs, names and events, and the tag sets and characters that they are made of."""
