"""A grid on Ray, S3 and an MLflow server, under seeded random kills and outages, checked against a clean run."""

import random
import time
from collections import Counter
from contextlib import suppress

import pandas as pd
import psutil
import yaml

from tests.cluster.keeper import kill
from tests.cluster.network import command_line, once, tree
from tests.cluster.site import MLFLOW, RAY
from tests.support import SCGRID

VICTIMS = ("task", "worker", "node", "driver", "fork server", "task")
FOLDS = 2
TASKS_PER_SETTING = 2 * FOLDS + 1


class Gate:
    """The other side of the method `Gated`."""

    def __init__(self, folder):
        self.folder = folder
        folder.mkdir()
        (folder / "starts").touch()
        self.permit(0)

    def permit(self, tasks):
        with (self.folder / "permits").open("ab") as file:
            file.truncate(tasks)

    def starts(self):
        """Key, time and process ID."""
        lines = (self.folder / "starts").read_text().splitlines()
        return [(key, float(when), int(pid)) for key, when, pid in map(str.split, lines)]

    def write_config(self, path, settings):
        """The experiment is named after the file."""
        method = {"methods.py:Gated": {"number": list(range(settings)), "folder": str(self.folder)}}
        experiment = {"design": {"cross_validation": {"folds": FOLDS}}, "methods": [method], "controls": False}
        datasets = {"cells": {"path": "cells.h5ad", "label": "cell_type"}}
        path.write_text(yaml.safe_dump({"datasets": datasets, "experiments": {path.stem: experiment}}))
        return path


class Chaos:
    def __init__(self, site, *, tasks, kills, seed, outage_seconds):
        self._site, self._random, self._outage_seconds = site, random.Random(seed), outage_seconds
        self._settings, self._out = -(-tasks // TASKS_PER_SETTING), "s3://lab/chaos"
        self._gate = Gate(site.network.folder / "chaos")
        self._config = self._gate.write_config(site.desk / "chaos.yaml", self._settings)
        self._events = [*(VICTIMS * kills)[:kills], "storage", "mlflow"]
        self._random.shuffle(self._events)
        self._drivers = []

    def run(self):
        """Asserts every guarantee, and returns what happened."""
        self._driver, fits = self._start_driver(), FOLDS * self._settings
        for number, event in enumerate(self._events):
            # The gate holds the grid back, so that the events are spread over all of it and meet running tasks.
            self._permitted = (fits - 1) * (number + 1) // len(self._events)
            self._gate.permit(self._permitted)
            once(self._driver, lambda: len({key for key, *_ in self._gate.starts()}) > self._permitted)
            time.sleep(self._random.uniform(0, 1))
            self._strike(event)
        self._gate.permit(fits)
        assert self._driver.wait(900) == 0, self._driver.log.read_text()
        for driver in self._drivers:  # or the next driver would hide a missing retry
            assert "Failed:" not in driver.log.read_text(), driver.log.read_text()
        starts = self._gate.starts()
        self._check(starts)
        counts = {"tasks": self._settings * TASKS_PER_SETTING, "fits begun again": len(starts) - fits}
        return counts | Counter(self._events)

    def _start_driver(self):
        command = [*SCGRID, "run", self._config, "--out", self._out, "--address", RAY, "--tracking-uri", MLFLOW]
        self._drivers.append(self._site.network.start(*command))
        return self._drivers[-1]

    def _strike(self, event):
        if event in ("storage", "mlflow"):
            with self._site.outage(event):
                self._gate.permit(self._permitted + (self._permitted + 1 < FOLDS * self._settings))
                time.sleep(self._outage_seconds)
        elif event == "node":
            self._site.replace_node(self._random.randrange(len(self._site.nodes)))
        elif event == "driver":
            self._driver.kill()
            self._driver = self._start_driver()
        else:
            once(self._driver, lambda: self._kill_near_a_task(("task", "fork server", "worker").index(event)))

    def _kill_near_a_task(self, generations_up):
        forked = {p.pid: p for node in self._site.nodes for p in tree(node) if "fork_server" in command_line(p)}
        lines = [line for process in forked.values() if (line := _with_parents(process)) and line[1].pid in forked]
        if lines:
            kill([self._random.choice(lines)[generations_up]])
        return bool(lines)

    def _check(self, starts):
        site, clean = self._site, self._site.network.folder / "clean"
        site.network.run(*SCGRID, "run", self._config, "--out", clean, "--engine", "serial")
        pd.testing.assert_series_equal(site.scores(self._out), site.scores(clean), check_exact=True)
        listing = "{name: found['LastModified'].timestamp() for name, found in folder.objects('store/records').items()}"
        recorded = site.in_folder(self._out, listing)
        # S3 gives whole seconds.
        again = [key for key, started, _ in starts if started > recorded[f"{key}.json"] + 1]
        assert not again, f"finished tasks ran again: {again}"
        runs = site.mlflow_runs("chaos")
        assert len(runs) == len(set(runs)) == self._settings * (FOLDS + 1), runs
        assert {status for _, status in runs} == {"FINISHED"}, runs


def _with_parents(process):
    with suppress(psutil.Error):
        line = [process, *process.parents()[:2]]
        return line if len(line) == 3 else None
    return None
