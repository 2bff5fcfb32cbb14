"""Writes entries as MLflow runs. Every write can be repeated, so an interrupted one is simply done again."""

import time
from collections.abc import Iterator
from importlib.metadata import version
from typing import Any

from scgrid.core.hashing import canonical, digest
from scgrid.grid.entry_labels import entry_labels
from scgrid.grid.plan import Entry, Plan
from scgrid.grid.summary import PartSummary
from scgrid.grid.tracking.names import safe_key

FOLDER_TAG, RUN_TAG, STATE_TAG = "scgrid.folder", "scgrid.run", "scgrid.state"
_STATUS = {"done": "FINISHED", "failed": "FAILED", "skipped": "KILLED", "pending": "KILLED"}


def run_identity(entry: Entry, part: int) -> str:
    """Changes with the keys of the part's tasks. An entry's own run is that of its last part."""
    own = entry.parts[part]
    mine = digest(entry.experiment, entry.dataset, entry.method, entry.settings, own.split, own.costs, own.scores)
    return mine if own is entry.parts[-1] else digest(mine, entry.parts[-1].scores)


class RunWriter:
    def __init__(self, client: Any, folder_identity: str, plan: Plan) -> None:
        self._client, self._folder, self._plan = client, folder_identity, plan
        self._labels = entry_labels(plan.entries)
        self._scgrid_version = version("scgrid")
        self._experiments = {name: self._experiment(name) for name in dict.fromkeys(e.experiment for e in plan.entries)}
        self._runs: dict[str, tuple[str, str | None]] = {}
        """By identity: MLflow's run ID, and a digest of what is logged there in full."""
        self._reconcile()

    def _reconcile(self) -> None:
        """Adopt this folder's runs of the current plan, and move its others to MLflow's bin."""
        wanted = {run_identity(entry, part) for entry in self._plan.entries for part in range(len(entry.parts))}
        for run in _folder_runs(self._client, self._folder):
            identity, is_active = run.data.tags.get(RUN_TAG), run.info.lifecycle_stage == "active"
            if identity in wanted and identity not in self._runs:
                if not is_active:
                    self._client.restore_run(run.info.run_id)
                state = run.data.tags.get(STATE_TAG) if run.info.status != "RUNNING" else None
                self._runs[identity] = run.info.run_id, state
            elif is_active:
                self._client.delete_run(run.info.run_id)

    def _experiment(self, name: str) -> str:
        found = self._client.get_experiment_by_name(name)
        if found is None:
            # A place relative to the server's artifact folder survives a move of the result folder.
            is_local = self._client.tracking_uri.startswith("sqlite")
            location = f"mlflow-artifacts:/{digest(name)}" if is_local else None
            return str(self._client.create_experiment(name, location))
        if found.lifecycle_stage != "active":
            self._client.restore_experiment(found.experiment_id)
        return str(found.experiment_id)

    def _run(self, index: int, part: int) -> tuple[str, str, str | None]:
        entry = self._plan.entries[index]
        identity = run_identity(entry, part)
        if identity not in self._runs:
            name, split = f"{self._labels[index]} on {entry.dataset}", entry.parts[part].split
            tags = {FOLDER_TAG: self._folder, RUN_TAG: identity}
            if part != len(entry.parts) - 1:
                tags["mlflow.parentRunId"] = self._run(index, len(entry.parts) - 1)[1]
                name = f"{name}, split {split}"
            run = self._client.create_run(self._experiments[entry.experiment], tags=tags, run_name=name[:250])
            self._runs[identity] = run.info.run_id, None
        return identity, *self._runs[identity]

    def is_open(self, index: int) -> bool:
        """Whether the entry's own run was made for its children and has not been ended."""
        known = self._runs.get(run_identity(self._plan.entries[index], -1))
        return known is not None and known[1] is None

    def write(self, index: int, part: int, summary: PartSummary) -> None:
        from mlflow.entities import Dataset, DatasetInput, Metric, Param, RunTag

        entry = self._plan.entries[index]
        identity, run_id, logged = self._run(index, part)
        state = digest(summary.status, summary.reason, summary.metrics)
        if state == logged:
            return
        params = {"method": entry.method, "dataset": entry.dataset, "split": summary.split} | entry.settings
        tags = {
            "scgrid.status": summary.status,
            "scgrid.reason": summary.reason,
            "version.scgrid": self._scgrid_version,
        }
        tags |= {f"version.{name}": number for name, number in summary.versions.items()}
        populations = summary.tables.get("populations", {})
        scores = zip(populations.get("population", ()), populations.get("f1", ()), strict=True)
        metrics = {safe_key(name): value for name, value in summary.metrics.items()}
        metrics |= {f"f1/{safe_key(name)}": value for name, value in scores}
        now = int(time.time() * 1000)
        self._client.log_batch(
            run_id,
            [Metric(name, value, now, 0) for name, value in metrics.items()],
            [
                Param(safe_key(name), value if isinstance(value, str) else canonical(value))
                for name, value in params.items()
            ],
            [RunTag(name, value) for name, value in tags.items()],
        )
        if part == len(entry.parts) - 1:
            dataset = Dataset(entry.dataset[:250], digest(entry.dataset, self._folder)[:8], "scgrid", "{}")
            self._client.log_inputs(run_id, [DatasetInput(dataset)])
        self._client.set_terminated(run_id, _STATUS[summary.status])
        self._client.set_tag(run_id, STATE_TAG, state)
        self._runs[identity] = run_id, state


def runs_by_identity(client: Any, folder_identity: str) -> dict[str, Any]:
    """The `RunInfo` of a result folder's active runs."""
    runs = _folder_runs(client, folder_identity)
    return {run.data.tags.get(RUN_TAG): run.info for run in runs if run.info.lifecycle_stage == "active"}


def _folder_runs(client: Any, folder_identity: str) -> list[Any]:
    """Listed in full before any is changed, because pages are offsets into a live list."""
    from mlflow.entities import ViewType

    experiments = [found.experiment_id for found in _all_pages(client.search_experiments)]
    return list(_all_pages(client.search_runs, experiments, f"tags.`{FOLDER_TAG}` = '{folder_identity}'", ViewType.ALL))


def _all_pages(search: Any, *arguments: Any) -> Iterator[Any]:
    token = None
    while True:
        page = search(*arguments, page_token=token)
        yield from page
        if not (token := page.token):
            return
