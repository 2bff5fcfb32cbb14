"""The Python interface: one call a file."""
