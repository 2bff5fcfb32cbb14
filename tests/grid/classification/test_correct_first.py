import numpy as np
import pytest

from scgrid.core.errors import InputError
from scgrid.methods.classify.nmc import NearestMean
from scgrid.methods.contract import Corrector
from scgrid.numerics.blocks import dense
from scgrid.storage.selection import Selection
from tests.grid.classification.inline import config, run_inline, tasks_of
from tests.support import plan_of, planted


class Centre(Corrector):
    output = "matrix"

    def correct(self, cells):
        assert cells.labels is None
        values = dense(cells.matrix)
        for batch in set(cells.batches):
            values[cells.batches == batch] -= values[cells.batches == batch].mean(axis=0)
        return values


class Tiny(Centre):
    output = "embedding"

    def correct(self, cells):
        return super().correct(cells) / 1e4


class Graph(Centre):
    output = "graph"


class Supervised(Centre):
    uses_labels = True


class Plain(NearestMean):
    takes_corrected = ()


def test_a_correction_that_helps_wins_and_is_charged(store):
    data = planted(genes=40, batch_effect=2.5)
    results = run_inline(store, config(data, methods=["nmc"], correct_first=["none", Centre], controls=False))
    best, plain = results.standings.itertuples()
    assert (best.correct_first, best.sees_query, plain.sees_query) == ("Centre", True, False)
    assert best.score > plain.score + 0.1
    assert any(sentence.startswith("Correcting first helps") for sentence in results.verdicts[0])
    costs = results.plan.entries[best.entry].parts[-1].costs
    assert len(costs) == 3
    assert best.seconds == pytest.approx(sum(store.done(key).usage["seconds"] for key in costs))


def test_the_scale_of_an_embedding_does_not_handicap_it(store):
    results = run_inline(store, config(planted(), methods=["svm"], correct_first=[Tiny], controls=False))
    assert results.ranking["score"][0] > 0.95


def test_each_split_gets_its_own_rows_of_the_output(store):
    correctors = ["none", {"uncorrected": {"genes": "all"}}]
    source = config(planted(genes=15), design="cross_validation", methods=["nmc"], correct_first=correctors)
    source["experiments"]["main"]["controls"] = False
    results = run_inline(store, source)
    plain, corrected = (results.export("nmc", settings={"correct_first": name}) for name in ("none", "uncorrected"))
    assert list(plain["predicted"]) == list(corrected["predicted"])
    assert np.allclose(plain["confidence"], corrected["confidence"], atol=1e-4)


@pytest.mark.parametrize("design", ["cross_validation", "held_out_groups"])
def test_one_data_set_is_corrected_once_and_without_labels(store, design):
    source = config(planted(batches=3), design=design, methods=["nmc", "knn"], correct_first="harmony")
    (task,) = tasks_of(store, source, "correct")
    cells = Selection.load(store, task.arguments["cells"]).cells
    assert len(cells) == 240
    assert "label" not in cells


@pytest.mark.parametrize(
    ("method", "corrector", "columns", "reason"),
    [
        ("nmc", Graph, [], "cannot work on the corrector's graph"),
        ("nmc", Supervised, [], "may not see those of the query"),
        (Plain, Centre, [], "needs uncorrected expression"),
        ("nmc", Centre, ["batch"], "one batch"),
    ],
)
def test_pairs_that_cannot_work_are_skipped_with_the_reason(store, method, corrector, columns, reason):
    data = planted()
    data.obs = data.obs.drop(columns=columns)
    results = run_inline(store, config(data, methods=[method], correct_first=[corrector], controls=False))
    (row,) = results.standings.itertuples()
    assert row.standing == "skipped"
    assert reason in row.reason
    assert results.counts["pending"] == results.counts["failed"] == 0


def test_a_correctors_settings_are_an_axis(store):
    source = config(planted(), methods=["nmc"], correct_first={"harmony": {"theta": [1, 2]}}, controls=False)
    assert [entry.settings["correct_first.theta"] for entry in plan_of(store, source)[0].entries] == [1, 2]


def test_an_unknown_corrector_is_refused(store):
    with pytest.raises(InputError, match="Did you mean 'harmony'"):
        plan_of(store, config(planted(), correct_first=["harmonie"]))


def test_two_data_sets_are_corrected_as_two_batches(store):
    datasets = {
        f"set{seed}": {"anndata": planted(seed=seed), "label": "cell_type", "batch": "batch"} for seed in (0, 1)
    }
    experiment = {"design": "across_datasets", "methods": ["nmc"], "correct_first": "harmony"}
    task = tasks_of(store, {"datasets": datasets, "experiments": {"main": experiment}}, "correct")[0]
    assert Selection.load(store, task.arguments["cells"]).sizes("batch") == {"set0": 240, "set1": 240}
