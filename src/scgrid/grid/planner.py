"""Crosses data sets, designs, methods and settings into a plan."""

from scgrid.grid.builder import PlanBuilder
from scgrid.grid.cases import experiment_cases
from scgrid.grid.config import Config
from scgrid.grid.difficulty.planning import plan_difficulty
from scgrid.grid.plan import CaseInfo, Plan, Task
from scgrid.grid.user_metrics.plan import plan_user_metrics
from scgrid.storage.ingest import ingest
from scgrid.storage.store import Store


def make_plan(store: Store, config: Config) -> tuple[Plan, dict[str, Task]]:
    """Read and check the data, and plan. A task comes after its inputs."""
    used = dict.fromkeys(name for experiment in config.experiments.values() for name in experiment.datasets)
    datasets = {name: ingest(store, name, config.datasets[name]) for name in used}
    builder = PlanBuilder(store)
    builder.datasets.update(datasets)
    for name, experiment in config.experiments.items():
        task, variants = experiment.design.task, config.variants[name]
        chosen = [datasets[one] for one in dict.fromkeys(experiment.datasets)]
        for case in experiment_cases(store, experiment, chosen, config.seed):
            builder.cases.append(CaseInfo(name, case.dataset, case.axes, task, list(case.notes)))
            first = len(builder.entries)
            experiment.plan(builder, name, case, variants)
            plan_user_metrics(builder, case, experiment.metrics)
            if task == "classify":
                plan_difficulty(builder, case, variants, builder.entries[first:])
    return builder.plan(), builder.tasks
