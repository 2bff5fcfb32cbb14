"""Where PyTorch computes."""

import os


def task_device() -> str:
    """`cuda` if the task was given a GPU, else `cpu`. It also holds PyTorch to the task's threads."""
    import torch

    if threads := os.environ.get("OMP_NUM_THREADS"):
        torch.set_num_threads(int(threads))
    return "cuda" if torch.cuda.is_available() else "cpu"
