"""The nodes of an engine as the scheduler sees them: which are checked, and what room each has left."""

import time
from collections.abc import Iterable
from dataclasses import dataclass

from scgrid.grid.engines.engine import Engine, Node, Resources

RECHECK_SECONDS = 3
LONGEST_RECHECK_SECONDS = 60


@dataclass(eq=False)
class NodeState:
    node: Node
    free: Resources
    is_checked: bool
    failed_checks: int = 0
    problem: str = ""
    check_at: float = 0
    """When its next check is due; infinite while one is running."""
    started: int = 0
    """How many tasks have started on it."""

    def reject(self, problem: str) -> None:
        self.is_checked, self.problem = False, problem
        self.failed_checks += 1
        self.check_at = time.monotonic() + min(RECHECK_SECONDS * self.failed_checks, LONGEST_RECHECK_SECONDS)


class Nodes:
    def __init__(self, engine: Engine, cpus: int) -> None:
        """Nodes with fewer than `cpus` cores, such as a head that runs no tasks, are left out."""
        self._engine, self._cpus = engine, cpus
        self.alive: dict[str, NodeState] = {}
        self.sizes: set[Resources] = set()
        """Of every node that is there, was there, or could be added."""
        self.has_gpus = False

    def refresh(self) -> list[NodeState]:
        """Returns those that have gone."""
        nodes = self._engine.nodes()
        self.sizes.update((node.size for node in nodes), self._engine.possible_nodes())
        self.has_gpus = any(size.gpus and size.cpus >= self._cpus for size in self.sizes)
        before, self.alive = self.alive, {}
        for node in nodes:
            if node.size.cpus >= self._cpus:
                self.alive[node.id] = before.pop(node.id, NodeState(node, node.size, self._engine.is_local))
        return list(before.values())

    def most_memory(self, gpus: int) -> int | None:
        """Of the nodes that could take a task, now or later; None if no such node is known."""
        return _most_memory(self.sizes, Resources(self._cpus, gpus, 0))

    def most_memory_now(self, gpus: int) -> int | None:
        usable = (state.node.size for state in self.alive.values() if state.is_checked)
        return _most_memory(usable, Resources(self._cpus, gpus, 0))

    def with_room(self) -> list[NodeState]:
        return [state for state in self.alive.values() if state.is_checked and state.free.cpus >= self._cpus]


def _most_memory(sizes: Iterable[Resources], needs: Resources) -> int | None:
    return max((size.memory_mb for size in sizes if size.covers(needs)), default=None)
