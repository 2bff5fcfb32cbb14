"""Methods that misbehave, loaded as a user's file."""

import ctypes
import os
import subprocess
import sys
import time

import numpy as np

from scgrid import Classifier, Prediction, Skip


class Plain(Classifier):
    def fit(self, train):
        self.misbehave(train)
        return lambda query: Prediction(np.full(len(query), train.labels[0], object))

    def misbehave(self, train):
        pass


class Raises(Plain):
    def misbehave(self, train):
        raise ValueError("no convergence")


class RaisesOnOneSplit(Plain):
    def misbehave(self, train):
        if "b0" in train.batches:
            raise ValueError("a hard split")


class Segfaults(Plain):
    def misbehave(self, train):
        ctypes.string_at(0)


class Exits(Plain):
    def misbehave(self, train):
        os._exit(3)


class Hangs(Plain):
    def misbehave(self, train):
        if "b0" in train.batches:
            subprocess.Popen([sys.executable, "-c", "import time; time.sleep(600)", os.environ["HANG_MARK"]])
            ctypes.PyDLL(None).sleep(600)  # in C, holding the GIL


class Declines(Plain):
    def misbehave(self, train):
        raise Skip("too few anchors")


class Spikes(Plain):
    def misbehave(self, train):
        spike = np.ones(500 << 20, np.uint8)
        time.sleep(0.05)
        del spike


class TooShort(Classifier):
    def fit(self, train):
        return lambda query: Prediction(train.labels[:3])


class Peeks(Classifier):
    def fit(self, train):
        return lambda query: Prediction(query.labels)
