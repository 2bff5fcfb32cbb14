"""The plan and the tasks of a batch-correction experiment."""
