"""A plan: the tasks to run, and how their records add up to results. The latest one is kept in the store."""

from dataclasses import dataclass, field
from typing import Any, Self

from scgrid.core.errors import InputError
from scgrid.core.hashing import canonical
from scgrid.core.types import Cost, TaskKind
from scgrid.storage.store import Store

PLAN = "store/plan.json"


@dataclass(frozen=True, slots=True)
class Task:
    key: str
    title: str
    module: str
    """Its function `run(context, **arguments)` does the work."""
    arguments: dict[str, Any]
    inputs: tuple[str, ...]
    """Keys of the tasks whose records it reads."""
    preload: tuple[str, ...]
    versions: dict[str, str]
    cost: Cost
    uses_gpu: bool
    skip: str | None


@dataclass(frozen=True, slots=True)
class Part:
    """One split of an entry, or all of them pooled."""

    split: str
    costs: list[str]
    """Tasks whose time and memory are the method's, in the order that they run."""
    scores: list[str]
    """Tasks whose metrics and tables are its results."""


@dataclass(frozen=True)
class Entry:
    """One method with one choice of settings on one case: a row of the ranking."""

    experiment: str
    dataset: str
    axes: dict[str, Any]
    """Those of its case."""
    method: str
    reference: str
    settings: dict[str, Any]
    """Every axis, the case's included."""
    traits: dict[str, Any]
    """What the method's class declares."""
    parts: list[Part]

    @property
    def task(self) -> TaskKind:
        task: TaskKind = self.traits["task"]
        return task

    @property
    def case_key(self) -> tuple[str, str, str]:
        """Equal for the entries that are ranked against each other."""
        return self.experiment, self.dataset, canonical(self.axes)


@dataclass
class CaseInfo:
    experiment: str
    dataset: str
    axes: dict[str, Any]
    task: TaskKind
    notes: list[str]
    scores: list[str] = field(default_factory=list)
    """Tasks whose results describe the case as a whole, not one method."""
    genes: int = 0

    @property
    def key(self) -> tuple[str, str, str]:
        return self.experiment, self.dataset, canonical(self.axes)


@dataclass(frozen=True)
class Plan:
    cases: list[CaseInfo]
    entries: list[Entry]
    titles: dict[str, str]
    """Of every task, by key."""
    skips: dict[str, str]
    """The tasks that were skipped when planning, with the reason."""

    def save(self, store: Store) -> None:
        entries = [vars(e) | {"parts": [(p.split, p.costs, p.scores) for p in e.parts]} for e in self.entries]
        store.write_json(PLAN, vars(self) | {"cases": [vars(case) for case in self.cases], "entries": entries})

    @classmethod
    def load(cls, store: Store) -> Self:
        fields = store.read_json(PLAN)
        if fields is None:
            raise InputError(f"{store.folder} has no plan yet. Run the grid first.")
        entries = [Entry(**e | {"parts": [Part(*part) for part in e["parts"]]}) for e in fields["entries"]]
        return cls([CaseInfo(**case) for case in fields["cases"]], entries, fields["titles"], fields["skips"])
