"""What the records say of a plan's entries. The report and the MLflow mirror both read this."""

from collections import Counter, defaultdict
from dataclasses import dataclass
from typing import Any

import pandas as pd

from scgrid.grid.plan import CaseInfo, Entry, Part, Plan
from scgrid.storage.record import FAILURES, Record
from scgrid.storage.store import Store


@dataclass(frozen=True)
class PartSummary:
    split: str
    status: str
    """done, failed, skipped or pending."""
    reason: str
    metrics: dict[str, float]
    """With time and memory: times are summed over its tasks, and memory is the largest."""
    tables: dict[str, dict[str, list[Any]]]
    notes: list[str]
    versions: dict[str, str]


@dataclass(frozen=True)
class EntrySummary:
    entry: Entry
    parts: list[PartSummary]

    @property
    def overall(self) -> PartSummary:
        """The part over all splits. It has no scores unless every split is done."""
        return self.parts[-1]

    @property
    def status(self) -> str:
        """As the overall part's, or `incomplete` if some splits are done and others can never be."""
        status = self.overall.status
        some_done = any(part.status == "done" for part in self.parts)
        return "incomplete" if status in ("failed", "skipped") and some_done else status


class Outcomes:
    """The current state of a plan's tasks."""

    def __init__(self, store: Store, plan: Plan) -> None:
        self.store, self.plan = store, plan

    def record(self, key: str) -> Record | None:
        """None while the task is pending."""
        skip = self.plan.skips.get(key)
        return Record(key, "skipped", skip) if skip else self.store.outcome(key)

    def counts(self) -> dict[str, int]:
        counts = Counter(_state(self.record(key)) for key in self.plan.titles)
        return {state: counts[state] for state in ("done", "failed", "skipped", "pending")}

    def failures(self) -> list[tuple[str, Record]]:
        """Each failed task's title and record."""
        records = ((title, self.record(key)) for key, title in self.plan.titles.items())
        return [(title, record) for title, record in records if record and record.status in FAILURES]

    def failures_by_reason(self) -> dict[str, list[tuple[str, Record]]]:
        grouped = defaultdict(list)
        for title, record in self.failures():
            grouped[record.reason].append((title, record))
        return grouped

    def output_table(self, entry: Entry, name: str) -> pd.DataFrame | None:
        """A per-cell table of the entry's overall part, if a finished scoring task wrote one of this name."""
        for record in map(self.record, entry.parts[-1].scores):
            if record and f"{name}.parquet" in record.files:
                return self.store.output_table(record, name)
        return None

    def case(self, case: CaseInfo) -> PartSummary:
        """The results that describe a case as a whole."""
        return self.part(Part("all", [], case.scores))

    def entry(self, entry: Entry) -> EntrySummary:
        return EntrySummary(entry, [self.part(part) for part in entry.parts])

    def part(self, part: Part) -> PartSummary:
        costs, scores = ([self.record(key) for key in dict.fromkeys(keys)] for keys in (part.costs, part.scores))
        states = [_state(record) for record in costs + scores]
        status = next((state for state in ("pending", "failed", "skipped") if state in states), "done")
        culprit = (costs + scores)[states.index(status)] if states else None
        scored = [record for record in scores if record and record.status == "done"]
        finished = [record for record in costs if record and record.status == "done"]
        metrics = {name: value for record in scored for name, value in record.metrics.items()}
        return PartSummary(
            part.split,
            status,
            culprit.reason if culprit else "",
            metrics | (_total_usage(finished) if len(finished) == len(costs) else {}),
            {name: table for record in scored for name, table in record.tables.items()},
            list(dict.fromkeys(note for record in finished + scored for note in record.notes)),
            {name: version for record in finished + scored for name, version in record.versions.items()},
        )


def _state(record: Record | None) -> str:
    if record is None:
        return "pending"
    return "failed" if record.status in FAILURES else record.status


def _total_usage(records: list[Record]) -> dict[str, float]:
    total: dict[str, float] = {}
    for record in records:
        for name, amount in record.usage.items():
            so_far = total.get(name, 0)
            total[name] = max(so_far, amount) if name.endswith("_mb") else so_far + amount
    return total
