"""Reading and writing files. `registry` finds the format for a name, a suffix or a first line."""
