"""Crosses data sets, designs, methods and settings into a plan."""

from functools import cache

from scgrid.core.types import TaskKind
from scgrid.grid.builder import PlanBuilder
from scgrid.grid.cases import experiment_cases
from scgrid.grid.config import Config, refuse_too_many_tasks
from scgrid.grid.difficulty.planning import plan_difficulty
from scgrid.grid.plan import CaseInfo, Plan, Task
from scgrid.grid.user_metrics.plan import plan_user_metrics
from scgrid.storage.dataset import Dataset
from scgrid.storage.ingest import ingest
from scgrid.storage.store import Store


def make_plan(store: Store, config: Config) -> tuple[Plan, dict[str, Task]]:
    """Read and check the data, and plan. A task comes after its inputs."""

    @cache
    def read(name: str, task: TaskKind, levels: tuple[str, ...] | None) -> Dataset:
        source = config.datasets[name]
        return ingest(store, name, source.model_copy(update={"label": levels[0]}) if levels else source, task)

    datasets = {
        name: {one: read(one, experiment.design.task, experiment.levels) for one in experiment.datasets}
        for name, experiment in config.experiments.items()
    }
    builder = PlanBuilder(store)
    for name, experiment in config.experiments.items():
        task, variants = experiment.design.task, config.variants[name]
        builder.datasets.update(datasets[name])
        for case in experiment_cases(store, experiment, list(datasets[name].values()), config.seed):
            refuse_too_many_tasks(len(builder.tasks) + 2 * len(variants) * len(case.splits))
            builder.cases.append(CaseInfo(name, case.dataset, case.axes, task, list(case.notes)))
            if not case.splits:
                continue
            first = len(builder.entries)
            experiment.plan(builder, name, case, variants)
            plan_user_metrics(builder, case, experiment.metrics)
            if task == "classify":
                plan_difficulty(builder, case, variants, builder.entries[first:])
    return builder.plan(), builder.tasks
