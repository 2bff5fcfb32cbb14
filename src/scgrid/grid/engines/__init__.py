"""Engines only place tasks and report lost workers."""
