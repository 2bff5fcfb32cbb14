"""The types, errors and small helpers that every layer shares."""
