"""Readers, zarr data sets and the result store."""
