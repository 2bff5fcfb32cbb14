"""The plan and the tasks of a classification experiment."""
