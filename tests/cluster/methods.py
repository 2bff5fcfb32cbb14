"""Classifiers that misbehave, or that tell where and when they ran."""

import os
import subprocess
import sys
import time
from pathlib import Path

import numpy as np

from scgrid import Classifier, Prediction


class Guesser(Classifier):
    """Its guesses depend on `number` and the cells, so that a record under the wrong key changes a score."""

    number: int = 0

    def fit(self, train):
        random = np.random.default_rng([self.number, int(train.matrix.sum())])
        return lambda query: Prediction(random.choice(train.labels, len(query)))


class Gated(Guesser):
    """Notes its start in the file `starts`, and then waits until the file `permits` lets that many tasks pass."""

    folder: str

    def fit(self, train):
        key, starts = os.environ["SCGRID_TASK"], Path(self.folder, "starts")
        with starts.open("a") as file:
            file.write(f"{key} {time.time()} {os.getpid()}\n")
        place = list(dict.fromkeys(starts.read_text().split()[::3])).index(key)
        while place >= Path(self.folder, "permits").stat().st_size:
            time.sleep(0.05)
        return super().fit(train)


class WithoutGpu(Guesser):
    def fit(self, train):
        assert os.environ["CUDA_VISIBLE_DEVICES"] == ""
        return super().fit(train)


class WithGpu(Guesser):
    uses_gpu = True

    def fit(self, train):
        assert os.environ["CUDA_VISIBLE_DEVICES"] == "7"
        return super().fit(train)


class Glutton(Guesser):
    """Two processes of 150 MB each, which never end."""

    def fit(self, train):
        code = "import time; held = b'x' * (150 << 20); time.sleep(600)"
        for process in [subprocess.Popen([sys.executable, "-c", code], start_new_session=True) for _ in range(2)]:
            process.wait()


class Leaker(Guesser):
    def fit(self, train):
        print(os.environ["AWS_ACCESS_KEY_ID"], f"https://ann:{'hunter2' * 2}@example.org/")
        raise RuntimeError(f"denied for {os.environ['AWS_SECRET_ACCESS_KEY']}")
