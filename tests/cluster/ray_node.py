"""A worker node of one CPU, made as `ray.cluster_utils` makes them. Arguments: the head's address, GPUs.

`ray start` adds nodes only where Ray may look for an outward address, which a test must not.
"""

import signal
import sys

from ray._private.node import Node
from ray._private.parameter import RayParams

if __name__ == "__main__":
    resources = {"num_cpus": 1, "num_gpus": int(sys.argv[2]), "object_store_memory": 80 << 20}
    ports = {"min_worker_port": 0, "max_worker_port": 0, "dashboard_agent_listen_port": 0}
    node = Node(RayParams(gcs_address=sys.argv[1], node_ip_address="127.0.0.1", **resources, **ports), head=False)
    print("Ray runtime started")
    signal.pause()
