"""Collects the tasks and entries of a plan, and gives each task the key of all that decides its result."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any

from scgrid.core.errors import InputError
from scgrid.core.fingerprint import fingerprint
from scgrid.core.hashing import digest
from scgrid.core.types import Cost
from scgrid.grid.plan import CaseInfo, Entry, Part, Plan, Task
from scgrid.grid.planned_input import PlannedInput
from scgrid.grid.splits import Case
from scgrid.grid.user_code import Code, describe_code
from scgrid.grid.variants import Variant, code_of
from scgrid.methods.registry import missing_package, traits
from scgrid.storage.dataset import Dataset, StoredMatrix
from scgrid.storage.selection import Selection
from scgrid.storage.store import Store

MOST_TASKS = 1_000_000
QUICK_SECONDS = 60
"""A method runs by default if one split is estimated to take no longer, or if it is the quickest."""
LIGHT = Cost(seconds=0.05, memory_mb=50)


@dataclass(frozen=True)
class _Payload:
    """The method or function that a task runs, described once for all of its tasks."""

    key: str
    arguments: dict[str, Any]
    preload: tuple[str, ...]
    versions: dict[str, str]
    missing: str | None


_NOTHING = _Payload("", {}, (), {}, None)


class PlanBuilder:
    def __init__(self, store: Store) -> None:
        self.store = store
        self.tasks: dict[str, Task] = {}
        self.entries: list[Entry] = []
        self.cases: list[CaseInfo] = []
        self.datasets: dict[str, Dataset] = {}
        # Cached for one plan only: a notebook's user may edit a method between two runs.
        self._shared: dict[object, tuple[tuple[str, ...], dict[str, str]]] = {}
        self._fingerprint = cache(fingerprint)
        self._codes: dict[int, tuple[Any, Code]] = {}
        self._described: dict[int, tuple[Variant, _Payload]] = {}
        self._scale = cache(lambda key: StoredMatrix.open(store, key).scale)

    def describe(self, train: Selection, test: Selection | None = None) -> PlannedInput:
        return PlannedInput.of(train, test, scale_of=self._scale)

    def affordable(self, variants: list[Variant], given: PlannedInput) -> list[Variant]:
        """The variants less those of the default set that are slow here or not installed, which a note names."""
        seconds = [given.cost(variant.method).seconds for variant in variants]
        limit = max(QUICK_SECONDS, 3 * min(seconds))
        kept: list[Variant] = []
        left_out: list[Variant] = []
        for variant, needed in zip(variants, seconds, strict=True):
            unfit = variant.only_if_quick and (needed > limit or missing_package(type(variant.method)))
            (left_out if unfit else kept).append(variant)
        if left_out:
            names = ", ".join(dict.fromkeys(variant.name for variant in left_out))
            self.cases[-1].notes.append(f"Not run by default, being slow here or not installed: {names}.")
        return kept

    def add_task(
        self,
        module: str,
        title: str,
        arguments: dict[str, Any],
        *,
        inputs: Sequence[str] = (),
        variant: Variant | None = None,
        function: tuple[Any, str] | None = None,
        libraries: tuple[str, ...] = (),
        cost: Cost = LIGHT,
        skip: str | None = None,
    ) -> str:
        """Its key. The task's `run` is also given the variant's `method`, or a user's (`function`, reference)."""
        payload = self._method(variant) if variant else self._function(*function) if function else _NOTHING
        own = self._fingerprint(module)
        key = digest([module, own.key, payload.key, arguments, inputs])
        if key not in self.tasks:
            if len(self.tasks) == MOST_TASKS:
                raise InputError(f"The grid has more than {MOST_TASKS:,} tasks. Split it into several runs.")
            # Shared between tasks, of which a plan may hold a million.
            preload = (module, *libraries, *payload.preload)
            shared = self._shared.setdefault(
                (preload, id(payload.versions)), (preload, own.versions | payload.versions)
            )
            self.tasks[key] = Task(
                key,
                title,
                module,
                arguments | payload.arguments if payload.arguments else arguments,
                tuple(inputs),
                *shared,
                cost,
                bool(variant and variant.method.uses_gpu),
                payload.missing or skip or next(filter(None, (self.tasks[needed].skip for needed in inputs)), None),
            )
        return key

    def _code(self, thing: Any, reference: str) -> Code:
        # By identity, as estimators may not be hashable. Each is kept alive, so that its id is not reused.
        if id(thing) not in self._codes:
            self._codes[id(thing)] = thing, describe_code(self.store, thing, reference)
        return self._codes[id(thing)][1]

    def _method(self, variant: Variant) -> _Payload:
        if id(variant) not in self._described:
            method = variant.method
            code, settings = self._code(code_of(method), variant.reference), method.model_dump(mode="json")
            keyed = {name: value for name, value in settings.items() if name not in method.unkeyed}
            # A user's estimator runs inside scgrid's adapter, which neither it nor the task imports.
            adapter = [self._fingerprint(type(method).__module__).key] if code_of(method) is not type(method) else []
            payload = _Payload(
                digest(code.key, keyed, *adapter),
                {"method": {"code": code.shipment, "settings": settings}},
                (*code.preload, *method.libraries),
                code.versions,
                missing_package(type(method)),
            )
            self._described[id(variant)] = variant, payload
        return self._described[id(variant)][1]

    def _function(self, function: Any, reference: str) -> _Payload:
        code = self._code(function, reference)
        return _Payload(code.key, {"function": code.shipment}, code.preload, code.versions, None)

    def add_entry(
        self,
        experiment: str,
        case: Case,
        variant: Variant,
        parts: list[Part],
        *,
        axes: dict[str, Any] | None = None,
        own_traits: dict[str, Any] | None = None,
    ) -> None:
        """`axes` are further settings to list, such as an upstream corrector. `own_traits` win over the class's."""
        self.cases[-1].genes = max(self.cases[-1].genes, len(case.splits[0].train.genes))
        settings = variant.method.shown_settings() | case.axes | (axes or {})
        declared = traits(type(variant.method)) | (own_traits or {})
        entry = Entry(experiment, case.dataset, case.axes, variant.name, variant.reference, settings, declared, parts)
        self.entries.append(entry)

    def plan(self) -> Plan:
        titles = {key: task.title for key, task in self.tasks.items()}
        skips = {key: task.skip for key, task in self.tasks.items() if task.skip}
        return Plan(self.cases, self.entries, titles, skips)
