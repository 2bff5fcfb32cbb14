"""Running one task in a child process of its own, measured."""
