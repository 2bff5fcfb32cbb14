"""Reading a result folder."""

from pathlib import Path
from typing import Any

from scgrid.grid.yaml_file import parse_settings
from scgrid.report.choice import choose_entry
from scgrid.report.export import corrected, predictions
from scgrid.report.findings import Findings
from scgrid.storage.store import Store


class Results(Findings):
    """The tables of a result folder: `ranking`, `standings`, `results`, `tables`, and the task `counts`."""

    def export(
        self,
        method: str,
        *,
        experiment: str | None = None,
        dataset: str | None = None,
        settings: str | dict[str, Any] | None = None,
    ) -> Any:
        """A classifier's predictions as a DataFrame, or a corrector's output as an AnnData."""
        wanted = parse_settings(settings)
        entry = choose_entry(self.plan.entries, wanted, method=method, experiment=experiment, dataset=dataset)
        return (predictions if entry.task == "classify" else corrected)(self.outcomes, entry)

    def __repr__(self) -> str:
        return f"Results in {self.store.folder}\n{self.ranking.drop(columns='settings')}"


def load(folder: str | Path) -> Results:
    """The results of the latest plan in a folder, finished or not."""
    return Results(Store(folder))
