"""One module a design, named as in a config. A design only makes splits."""
