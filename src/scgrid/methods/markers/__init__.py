"""Marker genes: read from files or found by a test, and the algorithms that label cells with them."""
