"""The function that Ray's workers run. Apart from the engine, so that they import next to nothing."""

import os

from scgrid.grid.execution.job import Job, Outcome
from scgrid.grid.execution.worker import run_on_worker


def run_on_ray(job: Job, gpus: int) -> Outcome:
    """Ray names a task's GPUs in the worker's variables, which a fork server started earlier would not see."""
    given = {name: value for name, value in os.environ.items() if name.endswith("_VISIBLE_DEVICES")}
    return run_on_worker(job, given if gpus else {"CUDA_VISIBLE_DEVICES": ""})
