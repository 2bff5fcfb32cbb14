"""Everything that a result folder says, worked out when first asked for."""

from functools import cached_property

import pandas as pd

from scgrid.grid.plan import Plan
from scgrid.grid.summary import EntrySummary, Outcomes
from scgrid.report.mean_ranks import mean_ranks
from scgrid.report.ranking import ranking_table, standings
from scgrid.report.tables import detail_tables, results_table
from scgrid.report.verdict import verdict
from scgrid.storage.store import Store


class Findings:
    def __init__(self, store: Store, plan: Plan | None = None) -> None:
        self.store = store
        self.plan = plan or Plan.load(store)
        store.prefetch(self.plan.titles)
        self.outcomes = Outcomes(store, self.plan)

    @cached_property
    def summaries(self) -> list[EntrySummary]:
        return [self.outcomes.entry(entry) for entry in self.plan.entries]

    @cached_property
    def results(self) -> pd.DataFrame:
        """A row for each experiment, data set, split, method, settings and metric."""
        return results_table(self.outcomes, self.summaries)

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
        ranks = {} if self.ranks.empty else {"ranks": self.ranks}
        return detail_tables(self.outcomes, self.summaries) | ranks

    @cached_property
    def ranks(self) -> pd.DataFrame:
        """Each method's mean rank over the data sets, for the experiments that have several."""
        return mean_ranks(self.plan, self.standings)

    @cached_property
    def verdicts(self) -> list[list[str]]:
        """For each of the plan's cases, what to choose and how sure that is, as sentences."""
        return [verdict(case, self.standings_of(index)) for index, case in enumerate(self.plan.cases)]

    def standings_of(self, case: int) -> pd.DataFrame:
        """The rows of one of the plan's cases, best first."""
        start, stop = self.standings["case"].searchsorted([case, case + 1])
        return self.standings.iloc[start:stop]

    @cached_property
    def counts(self) -> dict[str, int]:
        """Tasks that are done, failed, skipped and pending."""
        return self.outcomes.counts()

    def notes(self, case: int) -> list[str]:
        """What was dropped, assumed or undefined in one of the plan's cases."""
        entries = self.standings_of(case)["entry"]
        found = (note for entry in entries for note in self.summaries[entry].overall.notes)
        info = self.plan.cases[case]
        about_case = self.outcomes.case(info).notes
        return list(dict.fromkeys([*info.notes, *about_case, *found]))
