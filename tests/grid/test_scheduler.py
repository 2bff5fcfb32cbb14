"""The scheduler's decisions, on an engine whose nodes and outcomes the test scripts."""

from dataclasses import replace

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from scgrid.core.errors import InputError
from scgrid.core.types import Cost
from scgrid.grid.engines.engine import Engine, Node, Resources
from scgrid.grid.execution import node_check
from scgrid.grid.execution.job import outcome
from scgrid.grid.options import RunOptions
from scgrid.grid.plan import Task
from scgrid.grid.scheduling import nodes, scheduler
from scgrid.grid.scheduling.forecasts import Forecasts
from scgrid.storage.record import Record

DONE, NO_MEMORY = outcome("done"), outcome("out_of_memory", "killed")


@pytest.fixture(autouse=True)
def quick(monkeypatch):
    monkeypatch.setattr(scheduler, "REFRESH_SECONDS", 0.001)
    monkeypatch.setattr(nodes, "RECHECK_SECONDS", 0.001)


def task(key, seconds=1, memory_mb=10, inputs=(), uses_gpu=False):
    return Task(key, key, f"kind_{key}", {}, tuple(inputs), (), {}, Cost(seconds, memory_mb), uses_gpu, None)


def node(name, cpus=2, gpus=0, memory_mb=10_000):
    return Node(name, name, Resources(cpus, gpus, memory_mb))


class Scripted(Engine):
    """Each look at its nodes ends the oldest job, with the next of that task's `answers`, or as done."""

    is_local = False

    def __init__(self, *alive, answers=None, checks=None, could_add=()):
        self.alive, self.answers, self.checks, self.could_add = list(alive), answers or {}, checks or {}, could_add
        self.running, self.started, self.ended = [], [], []

    def nodes(self):
        if self.running:
            key, _, _, reply = self.running.pop(0)
            self.ended.append(key)
            answer = self.answers[key].pop(0) if self.answers.get(key) else DONE
            answer(self) if callable(answer) else reply(answer)
        return self.alive

    def possible_nodes(self):
        return [one.size for one in self.could_add]

    def ask_for(self, needs):
        self.alive += [one for one in self.could_add if one not in self.alive and any(map(one.size.covers, needs))]

    def submit(self, job, node, needs, reply):
        if job["module"] == node_check.__name__:
            reply(self.checks[node.id].pop(0) if self.checks.get(node.id) else DONE)
        else:
            beside = [(key, used) for key, where, used, _ in self.running if where == node]
            assert node.size.covers(sum((used for _, used in beside), needs))
            self.started.append((job["key"], node.id, [key for key, _ in beside], list(self.ended)))
            self.running.append((job["key"], node, needs, reply))
        return lambda: None

    def places(self, key):
        return [place for started, place, *_ in self.started if started == key]


def run(store, engine, *tasks, warn=print, **options):
    pending, forecasts = {one.key: one for one in tasks}, Forecasts(store, ())
    found = scheduler.Scheduler(store, RunOptions(**options), pending, engine=engine, forecasts=forecasts, warn=warn)
    return {record.key: record for record in found.run()}


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(st.tuples(st.integers(1, 9000), st.booleans(), st.sets(st.integers(0, 11))), min_size=1, max_size=12))
def test_every_task_runs_once_after_its_inputs_and_no_node_is_overfilled(store, drawn):
    tasks = [
        task(str(number), memory_mb=memory, uses_gpu=gpu, inputs=[str(other) for other in inputs if other < number])
        for number, (memory, gpu, inputs) in enumerate(drawn)
    ]
    engine = Scripted(node("head", cpus=0), node("small", 3, memory_mb=4000), node("gpu", gpus=1))
    assert {record.status for record in run(store, engine, *tasks).values()} == {"done"}
    assert sorted(key for key, *_ in engine.started) == sorted(one.key for one in tasks)
    for key, place, _, ended in engine.started:
        mine = tasks[int(key)]
        assert set(mine.inputs) <= set(ended)
        assert place == "gpu" or not (mine.uses_gpu or mine.cost.memory_mb > 4000)


def test_the_longest_go_first_and_a_small_task_passes_a_large_one_that_must_wait(store):
    engine = Scripted(node("a"))
    run(store, engine, task("small", 1), task("large", 5, 6000), task("longest", 9, 6000))
    assert [(key, beside) for key, _, beside, _ in engine.started[:2]] == [("longest", []), ("small", ["longest"])]


def test_a_gpu_is_asked_for_only_if_the_cluster_has_one(store):
    assert run(store, Scripted(node("a")), task("t", uses_gpu=True))["t"].status == "done"


def test_what_fits_no_node_is_skipped_with_its_estimate_unless_a_limit_is_set(store):
    tasks, engine = (task("huge", memory_mb=50_000), task("score", inputs=["huge"])), Scripted(node("a"))
    records = run(store, engine, *tasks)
    assert (records["huge"].status, records["score"].status, engine.started) == ("skipped", "skipped", [])
    assert "50,000 MB, and the largest node has 10,000 MB" in records["huge"].reason
    assert run(store, engine, *tasks, memory_mb=10_000)["huge"].status == "done"


def test_a_task_waits_for_a_node_that_the_autoscaler_can_add(store):
    engine = Scripted(node("a"), could_add=[node("big", memory_mb=99_000)])
    run(store, engine, task("huge", memory_mb=50_000))
    assert engine.places("huge") == ["big"]


def test_more_cpus_than_any_node_could_have_is_refused(store):
    with pytest.raises(InputError, match="asks for 8 CPUs, and the largest node has 4"):
        run(store, Scripted(node("a"), could_add=[node("b", 4)]), task("t"), cpus=8)


def test_a_cluster_without_workers_is_not_waited_for_forever(store):
    with pytest.raises(OSError, match="No usable node with 1 CPUs"):
        run(store, Scripted(node("head", cpus=0)), task("t"), patience=0.01)


def test_the_tasks_of_a_node_that_vanishes_without_a_word_run_elsewhere(store):
    engine = Scripted(node("a", memory_mb=20_000), node("b"), answers={"t": [lambda engine: engine.alive.pop(0)]})
    assert run(store, engine, task("t"))["t"].status == "done"
    assert engine.places("t") == ["a", "b"]


@pytest.mark.parametrize(
    ("answer", "attempts", "status"),
    [
        (ConnectionError("gone"), 5, "failed"),
        (NO_MEMORY | {"cause": "killed"}, 5, "out_of_memory"),
        (outcome("failed") | {"cause": "storage"}, 5, "failed"),
        (NO_MEMORY | {"cause": "limit"}, 1, "out_of_memory"),
        (NO_MEMORY, 1, "out_of_memory"),
        (outcome("failed", "ValueError"), 1, "failed"),
        (outcome("timed_out"), 1, "timed_out"),
    ],
)
def test_only_what_is_not_the_tasks_fault_is_retried(store, answer, attempts, status):
    engine = Scripted(node("a"), answers={"t": [answer] * 9})
    assert run(store, engine, task("t"))["t"].status == store.outcome("t").status == status
    assert len(engine.started) == attempts


def test_a_task_that_ran_out_of_memory_beside_others_is_retried_once_alone(store):
    engine = Scripted(node("a"), answers={"t": [NO_MEMORY] * 9})
    records = run(store, engine, task("t", 9), *(task(f"other{number}") for number in range(4)))
    assert records["t"].status == "out_of_memory"
    _, retry = (number for number, (key, *_) in enumerate(engine.started) if key == "t")
    assert engine.started[retry][2] == []
    assert not any("t" in beside for _, _, beside, _ in engine.started[retry:])


def test_a_bad_node_stops_the_run_before_any_task_but_only_warns_if_it_joins_later(store):
    checks = {"bad": [outcome("failed", "it has numpy 1")] * 999}
    engine = Scripted(node("good"), node("bad"), checks=checks)
    with pytest.raises(InputError, match="node bad is not usable: it has numpy 1"):
        run(store, engine, task("t"))
    assert engine.started == []

    engine, warnings = Scripted(node("good"), checks=checks), []
    submit = engine.submit

    def joined_at_the_first_task(job, *rest):
        engine.alive[1:] = [node("bad")] if job["key"].isdigit() else engine.alive[1:]
        return submit(job, *rest)

    engine.submit = joined_at_the_first_task
    run(store, engine, *(task(str(number)) for number in range(9)), warn=warnings.append)
    assert {place for _, place, *_ in engine.started} == {"good"}
    assert sum("it has numpy 1" in warning for warning in warnings) == 1


def test_records_correct_the_estimates_of_tasks_of_the_same_kind_and_size(store):
    done = task("done", seconds=2, memory_mb=100)
    store.save(Record("done", "done", usage={"seconds": 6, "peak_mb": 900}))
    forecasts = Forecasts(store, [done])
    assert forecasts.cost(replace(done, cost=Cost(4, 200))) == Cost(12, 1800)
    assert forecasts.cost(replace(done, cost=Cost(4, 600))) == Cost(4, 900)
    assert forecasts.cost(replace(done, cost=Cost(4, 9000))) == Cost(4, 9000)
    assert forecasts.cost(task("other", 2, 100)) == Cost(2, 100)


def test_the_node_check_names_other_versions_and_an_old_copy_of_the_folder(store):
    wanted = node_check.expectations(store, ["numpy"])
    job = {"key": "k", "store": str(store.folder), "import_path": [], "arguments": wanted}
    assert node_check.check_node(job) == DONE
    wanted["software"]["numpy"] = "1.0"
    store.folder.remove(wanted["token"])
    reason = node_check.check_node(job)["reason"]
    assert "and the driver 1.0" in reason
    assert "it does not see" in reason
