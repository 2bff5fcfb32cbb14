"""Crosses data sets, designs, methods and settings into a plan."""

from scgrid.grid.builder import PlanBuilder
from scgrid.grid.config import Config
from scgrid.grid.plan import CaseInfo, Plan, Task
from scgrid.storage.ingest import ingest
from scgrid.storage.store import Store


def make_plan(store: Store, config: Config) -> tuple[Plan, dict[str, Task]]:
    """Read and check the data, and plan. A task comes after its inputs."""
    used = dict.fromkeys(name for experiment in config.experiments.values() for name in experiment.datasets)
    datasets = {name: ingest(store, name, config.datasets[name]) for name in used}
    builder = PlanBuilder(store)
    for name, experiment in config.experiments.items():
        design = experiment.design
        data = [
            experiment.filters.apply(store, datasets[one], design.task) for one in dict.fromkeys(experiment.datasets)
        ]
        for case in design.cases(data, store, config.seed):
            builder.cases.append(CaseInfo(name, case.dataset, case.axes, design.task, list(case.notes)))
            experiment.plan(builder, name, case, config.variants[name])
    return builder.plan(), builder.tasks
