"""Speed and memory, measured side by side with the peers. See docs/speed.md."""
