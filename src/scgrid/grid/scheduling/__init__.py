"""Which task runs when and where, and what happens when it is lost."""
