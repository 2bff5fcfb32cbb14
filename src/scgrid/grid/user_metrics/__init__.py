"""Users' own metrics, each a task of its own."""
