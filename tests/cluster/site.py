"""A Ray head, two worker nodes, an S3 server and an MLflow server. The workers cannot see the folder `desk`."""

import io
import shlex
import shutil
import sqlite3
import sys
from contextlib import closing, contextmanager
from pathlib import Path

import pandas as pd

from scgrid.grid.tracking.client import empty_database
from tests.cluster.keeper import kill
from tests.cluster.network import once, tree
from tests.support import planted, scores

HERE = Path(__file__).parent
RAY, JOBS, MLFLOW = "127.0.0.1:6379", "http://127.0.0.1:8265", "http://127.0.0.1:5000"
PORTS = {"storage": 9000, "mlflow": 5000}
RAY_HEAD = ["ray", "start", "--head", "--port=6379", "--node-ip-address=127.0.0.1", f"--object-store-memory={80 << 20}"]


def furnish(desk):
    """The example files, data for them, and the test methods."""
    shutil.copytree(HERE.parents[1] / "configs/cluster", desk)
    shutil.copy(HERE / "methods.py", desk)
    planted().write_h5ad(desk / "cells.h5ad")
    return desk


def _once_up(node):
    return once(node, lambda: "Ray runtime started" in node.log.read_text())


class Site:
    def __init__(self, network):
        self.network, self.desk = network, furnish(network.folder / "desk")
        self._database = network.folder / "server.db"
        self._database.write_bytes(empty_database())
        head = network.start(*RAY_HEAD, "--block", "--num-cpus=0")
        backend = f"--backend-store-uri=sqlite:///{self._database}"
        network.serve(5001, "mlflow", "server", "--host=127.0.0.1", "--port=5001", "--workers=1", backend)
        network.serve(9001, "moto_server", "--host=127.0.0.1", "--port=9001")
        self._relays = {name: self._relay(name) for name in PORTS}
        network.evaluate("import s3fs", "s3fs.S3FileSystem().mkdir('lab')")
        _once_up(head)
        self.nodes = [self._start_node(number) for number in range(2)]

    def _relay(self, name):
        return self.network.serve(PORTS[name], sys.executable, "-P", HERE / "relay.py", PORTS[name], PORTS[name] + 1)

    def without_desk(self, *command):
        """Nor with the head's copies of job folders, which Ray's nodes on one machine would delete for each other."""
        hidden = self.desk, self.network.folder / "ray/session_latest/runtime_resources"
        script = "".join(f"mount -t tmpfs none {folder} && " for folder in hidden) + f"exec {shlex.join(command)}"
        return "unshare", "--mount", "sh", "-c", script

    def _start_node(self, number):
        """The second one claims a GPU."""
        command = self.without_desk(sys.executable, "-P", str(HERE / "ray_node.py"), RAY, str(number))
        return _once_up(self.network.start(*command, CUDA_VISIBLE_DEVICES="7"))

    def replace_node(self, number):
        kill(tree(self.nodes[number]))
        self.nodes[number] = self._start_node(number)

    @contextmanager
    def outage(self, name):
        self._relays[name].kill()
        self._relays[name].wait()
        try:
            yield
        finally:
            self._relays[name] = self._relay(name)

    def in_folder(self, location, expression):
        return self.network.evaluate(
            f"from scgrid.storage.folder import Folder; folder = Folder({str(location)!r})", expression
        )

    def scores(self, location):
        return scores(pd.read_csv(io.StringIO(self.in_folder(location, "folder.read('results.csv').decode()"))))

    def mlflow_runs(self, experiment):
        """The name and status of each run that is not in the bin."""
        query = """select runs.name, status from runs join experiments using (experiment_id)
                   where experiments.name = ? and runs.lifecycle_stage = 'active'"""
        with closing(sqlite3.connect(self._database)) as database:
            return database.execute(query, [experiment]).fetchall()
