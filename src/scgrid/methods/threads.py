"""How many threads a method may use."""

import os


def task_threads() -> int:
    """For libraries that do not read the variable that the runner sets."""
    return int(os.environ.get("OMP_NUM_THREADS", 1))
