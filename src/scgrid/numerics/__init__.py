"""Numerical building blocks, each written once."""
