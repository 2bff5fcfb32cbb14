"""Whole runs on real Ray and Dask clusters, which share nothing with the driver but an S3 server."""

import json
import os
import shlex
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest
import yaml

from tests.cluster.chaos import Chaos, Gate
from tests.cluster.network import IS_ROOT, Network, command_line, has_namespaces, once, tree
from tests.cluster.site import JOBS, MLFLOW, RAY, RAY_HEAD, Site, furnish
from tests.support import SCGRID, scores, wait_until

pytestmark = [
    pytest.mark.slow,
    pytest.mark.xdist_group("cluster"),
    pytest.mark.skipif(not has_namespaces(), reason="needs network and mount namespaces"),
]
DASK = "tcp://127.0.0.1:8786"
SSHD = shutil.which("sshd", path=f"{os.environ['PATH']}:/usr/sbin")


@pytest.fixture(scope="module")
def site():
    with Network() as network:
        yield Site(network)


@pytest.fixture(scope="module")
def dask_worker(site):
    quiet = ["--host=127.0.0.1", "--no-dashboard", "--dashboard-address=127.0.0.1:0"]
    site.network.serve(8786, "dask", "scheduler", *quiet)
    command = site.without_desk("dask", "worker", DASK, "--nthreads=2", "--no-nanny", "--resources=GPU=1", *quiet)
    return site.network.start(*command, CUDA_VISIBLE_DEVICES="7")


@pytest.fixture(scope="module")
def serial_scores(site):
    site.network.run(*SCGRID, "run", "grid.yaml", "--engine", "serial", "--out", "serial", cwd=site.desk)
    return site.scores(site.desk / "serial")


@pytest.fixture(scope="module")
def gpu_grid(site):
    """The example, and methods from a user's file that check which GPU they were given."""
    config = yaml.safe_load((site.desk / "grid.yaml").read_text())
    experiment = config["experiments"]["classify"]
    config["experiments"]["gpu"] = experiment | {"methods": ["methods.py:WithGpu", "methods.py:WithoutGpu"]}
    (site.desk / "gpu.yaml").write_text(yaml.safe_dump(config))
    return "gpu.yaml"


def assert_same(found, expected):
    assert len(expected) > 20
    pd.testing.assert_series_equal(found[["classify"]], expected, check_exact=True)


def test_submit_gives_the_serial_scores_although_mlflow_is_down(site, serial_scores, gpu_grid):
    flags = [gpu_grid, "--out", "s3://lab/submitted", "--tracking-uri", MLFLOW]
    with site.outage("mlflow"):
        printed = site.network.run(*SCGRID, "submit", *flags, "--address", JOBS, cwd=site.desk)
    assert " 0 failed, 0 skipped, 0 pending" in printed
    assert "MLflow is behind" in printed
    assert_same(site.scores("s3://lab/submitted"), serial_scores)
    assert site.mlflow_runs("classify") == []

    # From another folder than the job's copy, and with nothing left to run.
    assert "0 to run" in site.network.run(*SCGRID, "run", *flags, "--address", RAY, cwd=site.desk)
    assert [status for _, status in site.mlflow_runs("classify")] == ["FINISHED"] * 6


def test_ray_job_submit_gives_the_serial_scores(site, serial_scores):
    printed = site.network.run(site.desk / "job.sh", JOBS, "s3://lab/job")
    assert "succeeded" in printed, printed
    assert_same(site.scores("s3://lab/job"), serial_scores)
    assert site.in_folder("s3://lab/job", "folder.read('mlflow.db')[:6].decode()") == "SQLite"


def test_a_detached_job_outlives_the_command_and_the_files_that_it_sent(site, serial_scores):
    desk = furnish(site.network.folder / "leaving")
    command = [*SCGRID, "submit", "grid.yaml", "--out", "s3://lab/detached", "--address", JOBS, "--detach"]
    *_, hint, _, job = site.network.run(*command, cwd=desk).splitlines()
    shutil.rmtree(desk)
    assert hint == f"Submitted. Follow it: ray job logs -f --address {JOBS} {job}"
    assert " 0 failed, 0 skipped, 0 pending" in site.network.run(*hint.partition("it: ")[2].split())
    assert_same(site.scores("s3://lab/detached"), serial_scores)


def test_the_jobs_api_refuses_a_wrong_token(site):
    command = [*SCGRID, "submit", "grid.yaml", "--out", "s3://lab/none", "--address", JOBS, "--detach"]
    printed = site.network.run(*command, status=2, cwd=site.desk, RAY_AUTH_TOKEN="not-the-clusters-token")
    assert "authentication" in printed.lower()
    assert "not-the-clusters-token" not in printed
    assert "Traceback" not in printed


def test_a_folder_that_the_nodes_cannot_see_is_refused_and_the_status_comes_back(site):
    command = [*SCGRID, "submit", "grid.yaml", "--out", site.desk / "unseen", "--address", JOBS]
    assert f"it does not see {site.desk}/unseen" in site.network.run(*command, status=2, cwd=site.desk)
    assert not (site.desk / "unseen").exists()


def test_ctrl_c_on_submit_stops_the_job_and_its_tasks(site):
    gate = Gate(site.network.folder / "job-gate")
    gate.write_config(site.desk / "stopped.yaml", 1)
    command = [*SCGRID, "submit", "stopped.yaml", "--out", "s3://lab/stopped", "--address", JOBS]
    follower = once(site.network.start("env", "--default-signal", *command, cwd=site.desk), gate.starts)
    follower.send_signal(signal.SIGINT)
    assert follower.wait(60) == 130, follower.log.read_text()
    wait_until(lambda: not any("-m scgrid" in command_line(process) for process in site.network.processes()), 60)


def test_dask_gives_the_serial_scores(site, dask_worker, serial_scores, gpu_grid):
    flags = ["--engine", "dask", "--address", DASK, "--out", "s3://lab/dask"]
    assert " 0 failed, 0 skipped, 0 pending" in site.network.run(*SCGRID, "run", gpu_grid, *flags, cwd=site.desk)
    assert_same(site.scores("s3://lab/dask"), serial_scores)
    wait_until(lambda: len(tree(dask_worker)) == 1, 60)


def test_a_killed_driver_leaves_no_task_running_on_dask(site, dask_worker):
    gate = Gate(site.network.folder / "dask-gate")
    config = gate.write_config(site.desk / "held.yaml", 1)
    driver = site.network.start(*SCGRID, "run", config, "--engine", "dask", "--address", DASK, "--out", "s3://lab/held")
    once(driver, lambda: len(gate.starts()) == 2).kill()
    wait_until(lambda: not any("fork_server" in command_line(process) for process in tree(dask_worker)))


def test_chaos_changes_nothing(site):
    happened = Chaos(site, tasks=30, kills=5, seed=0, outage_seconds=8).run()
    assert happened["fits begun again"] > 0


@pytest.mark.parametrize(("engine", "stop"), [("ray", signal.SIGTERM), ("dask", signal.SIGINT)])
def test_a_signal_leaves_nothing_behind(engine, stop):
    with Network() as network:
        gate = Gate(network.folder / "gate")
        config = gate.write_config(furnish(network.folder / "desk") / "held.yaml", 1)
        driver = network.start("env", "--default-signal", *SCGRID, "run", config, "--engine", engine, "--out", "out")
        once(driver, gate.starts)
        loopback = {"0100007F", "0000000000000000FFFF00000100007F", "00000000000000000000000001000000"}
        assert {address for address, _ in network.listeners()} <= loopback
        os.killpg(driver.pid, stop)
        assert driver.wait(60) == 128 + stop
        wait_until(lambda: not network.processes(), 10)
        assert "Stopped." in driver.log.read_text()
        assert "Traceback" not in driver.log.read_text()
        assert json.loads((network.folder / "out/scgrid.json").read_text())["made_by"] == "scgrid"


def test_a_killed_test_run_leaves_nothing_behind():
    code = """if True:
        from tests.cluster.network import Network
        with Network() as network:
            network.run("sh", "-c", "setsid sleep 600 &")
            print(network.folder, *(process.pid for process in network.processes()), flush=True)
            input()"""
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", code], cwd=Path(__file__).parents[2], text=True, **pipes) as run:
        folder, pid = run.stdout.readline().split()
        run.kill()
    wait_until(lambda: not (Path(folder).exists() or Path("/proc", pid, "ns/net").exists()), 60)


@pytest.mark.skipif(not (IS_ROOT and SSHD and shutil.which("rsync")), reason="needs sshd, rsync and root")
def test_ray_submit_gives_the_serial_scores(serial_scores):
    with Network() as network:
        desk, key = furnish(network.folder / "desk"), network.folder / "key"
        start_sshd(network, key)
        launcher = yaml.safe_load((desk / "launcher.yaml").read_text()) | {
            "cluster_name": network.folder.name,  # Ray names its shared ssh socket in /tmp after it
            "provider": {"type": "local", "head_ip": "127.0.0.1", "worker_ips": []},
            "auth": {"ssh_user": "root", "ssh_private_key": str(key)},
            # Ray's own start commands would end every Ray process on this machine.
            "head_start_ray_commands": [shlex.join([*RAY_HEAD, "--num-cpus=1", "--include-dashboard=false"])],
            "worker_start_ray_commands": [],
        }
        (desk / "launcher.yaml").write_text(yaml.safe_dump(launcher))
        network.run("ray", "up", "launcher.yaml", "--yes", "--disable-usage-stats", "--no-config-cache", cwd=desk)
        flags = ["grid/grid.yaml", "--address", "localhost:6379", "--out", network.folder / "out"]
        network.run("ray", "submit", "launcher.yaml", "run.py", "--no-config-cache", "--", *flags, cwd=desk)
        assert_same(scores(pd.read_csv(network.folder / "out/results.csv")), serial_scores)


def start_sshd(network, key):
    """Its logins get a home of their own, through a password file that only it sees."""
    network.run("ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", key)
    home = shutil.copytree(network.home, network.folder / "head")
    variables = network.variables | {"HOME": str(home)}
    (home / ".bashrc").write_text("".join(f"export {name}={shlex.quote(text)}\n" for name, text in variables.items()))
    users = network.folder / "passwd"
    users.write_text(f"root:*:0:0::{home}:/bin/bash\nsshd:*:65534:65534::/run/sshd:/bin/false\n")
    settings = ["ListenAddress=127.0.0.1", f"AuthorizedKeysFile={key}.pub", "StrictModes=no", "PidFile=none"]
    sshd = shlex.join([SSHD, "-D", "-e", "-f", "/dev/null", "-h", str(key), *(f"-o{one}" for one in settings)])
    script = f"mount --bind {users} /etc/passwd && mount -t tmpfs none /run && mkdir -m 755 /run/sshd && exec {sshd}"
    network.serve(22, "unshare", "--mount", "sh", "-c", script)
