"""An S3 server on loopback."""

import logging
import os
import socket
from contextlib import contextmanager

import pytest
import s3fs
from moto.server import ThreadedMotoServer

from tests.cluster.network import S3_KEYS


@contextmanager
def s3_server():
    """Yields a client. The bucket `lab` exists."""
    logging.getLogger("werkzeug").setLevel(logging.ERROR)
    running = ThreadedMotoServer("127.0.0.1", 0, verbose=False)
    running.start()
    with pytest.MonkeyPatch.context() as patch:
        # Neither a proxy nor the user's own AWS settings may lead anywhere else.
        for name in [name for name in os.environ if name.startswith(("AWS_", "FSSPEC_"))]:
            patch.delenv(name)
        endpoint = "http://{}:{}".format(*running.get_host_and_port())
        direct = {"AWS_ENDPOINT_URL": endpoint, "AWS_CONFIG_FILE": os.devnull, "no_proxy": "127.0.0.1"}
        for name, value in (S3_KEYS | direct).items():
            patch.setenv(name, value)
        s3fs.S3FileSystem.clear_instance_cache()
        s3fs.S3FileSystem().makedirs("lab", exist_ok=True)  # moto keeps its buckets for the whole process
        yield s3fs.S3FileSystem()
    running.stop()
    s3fs.S3FileSystem.clear_instance_cache()


@contextmanager
def outage():
    """Within `s3_server`: new clients meet a loopback port that refuses them."""
    with socket.socket() as closed, pytest.MonkeyPatch.context() as patch:
        closed.bind(("127.0.0.1", 0))
        patch.setenv("AWS_ENDPOINT_URL", "http://{}:{}".format(*closed.getsockname()))
        s3fs.S3FileSystem.clear_instance_cache()
        yield
    s3fs.S3FileSystem.clear_instance_cache()
