"""Pure functions of arrays or of one neighbour graph."""
