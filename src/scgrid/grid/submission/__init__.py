"""Sending a grid to a Ray cluster as a job."""
