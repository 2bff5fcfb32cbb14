import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from scgrid.core.errors import InputError
from scgrid.grid.designs._strata import dealt_folds, stratified_order
from scgrid.storage.selection import Selection
from tests.grid.designs.cases import cases_of, ids, labelled, notes_of

SIZES = {"A": 50, "B": 25, "C": 15}


def assert_partition(store, case, cells):
    """Every cell is tested once, and trained on in every other split."""
    assert sorted(name for split in case.splits for name in ids(store, split.test)) == sorted(cells)
    for split in case.splits:
        assert sorted(ids(store, split.train) + ids(store, split.test)) == sorted(cells)


def test_cross_validation_is_stratified_and_seeded(store):
    data = labelled(SIZES)
    first, again, other = (cases_of(store, data, design="cross_validation", seed=seed)[0] for seed in (1, 1, 2))
    assert_partition(store, first, data.obs_names)
    assert [split.test.sizes("label") for split in first.splits] == [{"A": 10, "B": 5, "C": 3}] * 5
    assert ids(store, first.splits[0].test) == ids(store, again.splits[0].test) != ids(store, other.splits[0].test)


def test_the_default_holds_out_groups_then_batches_then_cells(store):
    both = labelled(SIZES, batch=["x", "y"], donor=["p", "q", "r"])
    (case,) = cases_of(store, both)
    assert [split.test.sizes("group") for split in case.splits] == [{"p": 30}, {"q": 30}, {"r": 30}]
    assert [split.name for split in cases_of(store, labelled(SIZES, batch=["x", "y"]))[0].splits] == ["x", "y"]
    assert "optimistic" in notes_of(cases_of(store, labelled(SIZES, batch=["x"]))[0])


def test_many_groups_share_ten_folds_and_none_is_divided(store):
    data = labelled(SIZES, donor=[f"d{number}" for number in range(15)])
    (case,) = cases_of(store, data, design="held_out_groups")
    assert len(case.splits) == 10
    assert_partition(store, case, data.obs_names)
    assert all(split.train.sizes("group").keys().isdisjoint(split.test.sizes("group")) for split in case.splits)


def test_a_fold_column_follows_its_cells_through_the_filters(store):
    data = labelled({"junk": 7} | SIZES, fold=["all", "two", None])
    (case,) = cases_of(store, data, design={"fold_column": {"column": "fold"}})
    assert [split.name for split in case.splits] == ["fold all", "fold two"]
    assert ids(store, case.splits[1].test) == list(data.obs.query("fold == 'two' and cell_type != 'junk'").index)
    assert "30 cells without a fold" in notes_of(case)


def test_each_population_is_hidden_once_and_no_seen_cell_is_tested_twice(store):
    (case,) = cases_of(store, labelled(SIZES), design="unseen_populations")
    assert [split.name for split in case.splits] == list(SIZES)
    seen = []
    for split in case.splits:
        assert split.test.sizes("label") == {name: n if name == split.name else n // 5 for name, n in SIZES.items()}
        assert split.name not in split.train.sizes("label")
        assert set(ids(store, split.train)).isdisjoint(ids(store, split.test))
        seen += ids(store, split.test.take(split.test.cells["label"] != split.name))
    assert len(seen) == len(set(seen))


def test_named_populations_are_hidden_together(store):
    design = {"unseen_populations": {"hide": {"both": ["A", "B"], "one": "D"}}}
    (case,) = cases_of(store, labelled(SIZES | {"D": 10}), design=design)
    assert [set(split.train.sizes("label")) for split in case.splits] == [{"C", "D"}, {"A", "B", "C"}]


def test_hidden_cells_can_keep_their_natural_share(store):
    (case,) = cases_of(store, labelled(SIZES), design={"unseen_populations": {"natural_shares": True}})
    assert [split.test.sizes("label") for split in case.splits] == [{"A": 10, "B": 5, "C": 3}] * 3
    assert case.splits[0].train.sizes("label") == {"B": 20, "C": 12}
    assert case.cells().sizes("label") == SIZES


def test_annotation_levels_are_cases(store):
    data = labelled(SIZES)
    data.obs["coarse"] = np.where(data.obs["cell_type"] == "A", "A", "rest")
    cases = cases_of(store, data, levels=["coarse", "cell_type"])
    assert [case.axes for case in cases] == [
        {"level": "coarse", "populations": 2},
        {"level": "cell_type", "populations": 3},
    ]
    assert cases[0].cells().sizes("label") == {"A": 50, "rest": 40}


def test_down_sampling_is_nested_stratified_and_names_the_size_that_it_reached(store):
    cases = cases_of(store, labelled(SIZES), downsample={"cells": [18, 36, 500, "all"]})
    assert [case.axes for case in cases] == [{"cells": 18}, {"cells": 36}, {"cells": 90}]
    assert cases[0].cells().sizes("label") == {"A": 10, "B": 5, "C": 3}
    assert set(ids(store, cases[0].cells())) < set(ids(store, cases[1].cells()))


def test_down_sampling_for_integration(store):
    data = labelled(SIZES, batch=["x", "x", "x", "y", "y", "z"])

    def sampled(**downsample):
        (case,) = cases_of(store, data, design="integration", downsample=downsample)
        return case.axes, case.cells().sizes("batch"), set(case.cells().sizes("label"))

    assert sampled(cells_per_batch=20) == ({"cells_per_batch": 20}, {"x": 20, "y": 20, "z": 15}, {"A", "B", "C"})
    assert sampled(batches=2)[:2] == ({"batches": 2}, {"x": 45, "y": 30})
    axes, batches, labels = sampled(populations=2, fraction=0.4)
    assert (axes, sum(batches.values()), labels) == ({"populations": 2, "fraction": 0.4}, 30, {"A", "B"})
    assert batches["x"] == pytest.approx(15, abs=2)


@given(st.lists(st.integers(1, 60), min_size=1, max_size=6), st.floats(0, 1), st.integers(0, 99))
def test_every_beginning_of_the_order_is_stratified(sizes, share, seed):
    labels = np.random.default_rng(seed).permutation(np.repeat(np.arange(len(sizes)), sizes))
    selection = Selection(pd.DataFrame({"label": labels, "batch": np.arange(len(labels)) % 3}), pd.DataFrame())
    order = stratified_order(selection, seed)
    assert sorted(order) == list(range(len(labels)))
    count = max(len(sizes), int(share * len(labels)))
    taken = np.bincount(labels[order[:count]], minlength=len(sizes))
    assert taken.min() >= 1
    assert np.abs(taken - count * np.array(sizes) / len(labels)).max() <= len(sizes)
    dealt = pd.crosstab(labels, dealt_folds(selection, 5, seed))
    assert (dealt.max(axis=1) - dealt.min(axis=1)).max() <= 1


@pytest.mark.parametrize(
    ("experiment", "message"),
    [
        ({"design": {"cross_validation": {"folds": 60}}}, "largest population has 50"),
        ({"design": "held_out_groups"}, "needs a `group` or `batch`"),
        ({"design": "integration"}, "needs a batch column"),
        ({"design": {"unseen_populations": {"hide": {"x": "a"}}}}, "Did you mean 'A'"),
        ({"design": {"unseen_populations": {"hide": {"x": ["A", "B"]}}}}, "fewer than two populations"),
        ({"levels": "celltype"}, "Did you mean 'cell_type'"),
        ({"downsample": {"batches": 2}}, "needs a batch column"),
        ({"downsample": {"populations": 1}}, "needs two populations"),
        ({"downsample": {"cells": 20, "fraction": 0.5}}, "not both"),
        ({"pool": True}, "two data sets or more"),
        ({"design": "across_datasets"}, "sources: batches"),
    ],
)
def test_bad_requests_are_explained(store, experiment, message):
    with pytest.raises(InputError, match=message):
        cases_of(store, labelled(SIZES), **experiment)


@pytest.mark.parametrize(
    ("experiment", "reason"),
    [
        ({"design": "held_out_groups", "downsample": {"batches": [1, 2]}}, "fewer than two batches"),
        ({"design": {"across_datasets": {"sources": "batches"}}, "downsample": {"batches": [1, 2]}}, "two sources"),
        ({"design": "cross_validation", "downsample": {"cells": [6, 60]}}, "5 folds are too many"),
        ({"design": "unseen_populations", "downsample": {"populations": [2, 3]}}, "fewer than two populations"),
        ({"downsample": {"populations": [1, 2]}}, "needs two populations"),
    ],
)
def test_a_case_with_too_little_is_named_and_the_others_stay(store, experiment, reason):
    *usable, last = cases_of(store, labelled(SIZES, batch=["x", "y"]), **experiment)
    assert usable and all(case.splits for case in usable)
    assert (last.splits, reason in notes_of(last)) == ([], True)


def test_a_data_set_that_the_filters_empty_does_not_cost_the_others(store):
    data = {"tiny": labelled({"A": 3, "B": 3}), "large": labelled(SIZES)}
    large, tiny = cases_of(store, data, downsample={"cells": 60})
    assert (len(large.splits), tiny.dataset, tiny.splits) == (5, "tiny", [])
    assert "has no cells left" in notes_of(tiny)
