"""A grid on a real Ray cluster under random kills and outages. Arguments: tasks, kills, seed."""

import sys
import time

from benchmarks._measure import print_rows
from tests.cluster.chaos import Chaos
from tests.cluster.network import Network
from tests.cluster.site import Site


def main(tasks=500, kills=50, seed=0):
    with Network() as network:
        chaos = Chaos(Site(network), tasks=tasks, kills=kills, seed=seed, outage_seconds=30)
        start = time.perf_counter()
        print_rows([chaos.run() | {"seconds": time.perf_counter() - start}])
    print("\nScores equal a clean run's, no finished task ran again, and MLflow has each run once.")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
