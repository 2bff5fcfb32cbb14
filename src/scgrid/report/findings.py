"""Everything that a result folder says, worked out when first asked for."""

from functools import cached_property

import pandas as pd

from scgrid.grid.plan import Plan
from scgrid.grid.summary import EntrySummary, Outcomes
from scgrid.report.ranking import ranking_table, standings
from scgrid.report.tables import detail_tables, results_table
from scgrid.storage.store import Store


class Findings:
    def __init__(self, store: Store, plan: Plan | None = None) -> None:
        self.store = store
        self.plan = plan or Plan.load(store)
        self.outcomes = Outcomes(store, self.plan)

    @cached_property
    def summaries(self) -> list[EntrySummary]:
        return [self.outcomes.entry(entry) for entry in self.plan.entries]

    @cached_property
    def results(self) -> pd.DataFrame:
        """A row for each experiment, data set, split, method, settings and metric."""
        return results_table(self.summaries)

    @cached_property
    def standings(self) -> pd.DataFrame:
        """A row for each method and settings, controls and unfinished ones too, with a column per metric."""
        return standings(self.outcomes, self.summaries)

    @cached_property
    def ranking(self) -> pd.DataFrame:
        return ranking_table(self.standings)

    @cached_property
    def tables(self) -> dict[str, pd.DataFrame]:
        """Values per population, per clustering and so on."""
        return detail_tables(self.outcomes, self.summaries)

    @cached_property
    def counts(self) -> dict[str, int]:
        """Tasks that are done, failed, skipped and pending."""
        return self.outcomes.counts()

    def notes(self, case: int) -> list[str]:
        """What was dropped, assumed or undefined in one of the plan's cases."""
        entries = self.standings.loc[self.standings["case"] == case, "entry"]
        found = (note for entry in entries for note in self.summaries[entry].overall.notes)
        return list(dict.fromkeys([*self.plan.cases[case].notes, *found]))
