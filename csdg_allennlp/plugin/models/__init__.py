"""The graph parser, the tree parser and the entity typer."""
