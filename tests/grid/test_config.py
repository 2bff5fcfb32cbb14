import json

import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from scgrid.core.errors import InputError
from scgrid.grid import config as config_module
from scgrid.grid.request import build_config, result_folder_of
from scgrid.grid.yaml_file import read_yaml

DATA = "datasets: {d: {path: d.h5ad, label: kind}}\n"


@pytest.fixture
def config(tmp_path):
    def build(text, **flags):
        (tmp_path / "config.yml").write_text(text)
        return build_config(tmp_path / "config.yml", flags)

    return build


def test_paths_start_from_the_config_and_flags_win(config, tmp_path):
    found = config(DATA + "seed: 1\nexperiments: {e: {methods: [{knn: {k: [3, 5]}}], filters: }}", seed=7)
    assert found.datasets["d"].path == tmp_path / "d.h5ad"
    assert [(one.method.k, one.method.seed) for one in found.variants["e"]] == [(3, 7), (5, 7)]


def test_values_mean_what_was_written(config):
    found = config(
        "datasets: {2021-03-01: {path: d.h5ad, label: no, batch: 010}}\n"
        "experiments:\n"
        "  1.10:\n"
        "    controls: no\n"
        "    methods: {svm_rejection: {threshold: 1e-3}}\n"
        "    filters: {drop_labels: [1.10, on, 1E3, 1:30], label_map: {true: T, 1: B}}\n"
    )
    dataset, experiment = found.datasets["2021-03-01"], found.experiments["1.10"]
    assert (dataset.label, dataset.batch, experiment.controls) == ("no", "010", False)
    assert found.variants["1.10"][0].method.threshold == 0.001
    assert experiment.filters.drop_labels == ("1.10", "on", "1E3", "1:30")
    assert experiment.filters.label_map == {"true": "T", "1": "B"}


def test_anchors_and_merges_work(config):
    found = config(DATA + "experiments: {a: &a {methods: svm, genes: 5}, b: {<<: *a, genes: 9}}")
    assert (found.variants["b"][0].name, found.variants["b"][0].method.genes) == ("svm", 9)


def doubling(form):
    return "a0: &a0 {x: 1}\n" + "".join(f"a{n + 1}: &a{n + 1} {form.replace('N', str(n))}\n" for n in range(40))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (DATA + "experiments: {e: {}}\n" + DATA, r"'datasets' is repeated \(line 3\)"),
        (DATA + "experiments: {1: {}, '1': {}}", "'1' is repeated"),
        ("a: " + "[" * 5000, "nested more than 20"),
        (doubling("[*aN]"), "nested more than 20"),
        (doubling("[*aN, *aN, *aN, *aN]"), "more than 100,000 values"),
        (doubling("{<<: [*aN, *aN, *aN, *aN, *aN, *aN]}"), "more than 100,000 values"),
        ("a: &a [*a]", "inside its own anchor"),
        ("#" * 300_000, "larger than 256 KB"),
        ("a: !!python/name:os.getcwd", "not valid YAML"),
        ("a: !!int x", "not valid YAML"),
        ("a:\n\tb: 1", "not valid YAML"),
        ("- a", "must hold a mapping"),
        (DATA + "experiments: {e: {method: svm}}", "Did you mean 'methods'"),
        (DATA + "experiments: {e: {datasets: x}}", "Unknown data set 'x'"),
        (DATA + "experiments: {e: {design: cross-validation}}", "Did you mean 'cross_validation'"),
        ("datasets: {d: {path: 'ftp://host/d.h5ad'}}\nexperiments: {e: {}}", "local files and s3://"),
        ("datasets: {d: {path: 's3://me:word@lab/d.h5ad'}}\nexperiments: {e: {}}", "Credentials do not belong"),
    ],
    ids=range(17),
)
def test_a_bad_config_is_refused(config, text, message):
    with pytest.raises(InputError, match=message):
        config(text)


def test_too_many_tasks_are_refused_before_any_is_made(config, monkeypatch):
    monkeypatch.delattr(config_module, "expand_methods")
    axes = f"seed: {list(range(300))}, genes: {list(range(1, 301))}"
    with pytest.raises(InputError, match="1,800,000 tasks or more, and 1,000,000 is the limit"):
        config(DATA + f"experiments: {{e: {{design: cross_validation, methods: [svm, nmc], {axes}}}}}")


SCALARS = st.none() | st.booleans() | st.integers(-9, 10**6) | st.floats(allow_nan=False, allow_infinity=False)
WORDS = st.sampled_from(["svm", "knn", "k", "all", "integration", "cross_validation", "folds", "d", "no", ""])
VALUES = st.recursive(SCALARS | WORDS, lambda v: st.lists(v, max_size=3) | st.dictionaries(WORDS, v, max_size=2))


@given(VALUES)
def test_written_values_come_back(tmp_path_factory, value):
    path = tmp_path_factory.mktemp("yaml") / "a.yaml"
    for dump in (json.dumps, yaml.safe_dump):
        path.write_text(dump({"a": value}))
        assert read_yaml(path) == {"a": value}


@pytest.mark.parametrize("key", ["design", "methods", "datasets", "genes", "filters", "path", "labels", "label"])
@given(value=VALUES)
def test_any_value_is_taken_or_refused_with_a_message(key, value):
    dataset, experiment = {"path": "d.h5ad"}, {"methods": "svm"}
    (dataset if key in ("path", "labels", "label") else experiment)[key] = value
    try:
        assert build_config({"datasets": {"d": dataset}, "experiments": {"e": experiment}}, {}).experiments
    except InputError as error:
        assert str(error)


def test_flags_make_the_same_config():
    found = build_config("s3://lab/pbmc.csv.gz", {"methods": "kNN50, SVM", "folds": 3, "drop_labels": "a,b"})
    assert found.datasets["pbmc"].path == "s3://lab/pbmc.csv.gz"
    assert [one.name for one in found.variants["classify"]] == ["knn", "svm"]
    assert found.variants["classify"][0].method.k == 50
    assert found.experiments["classify"].filters.drop_labels == ("a", "b")
    with pytest.raises(InputError, match="'label' cannot be given beside a config"):
        build_config({}, {"label": "kind"})


def test_the_first_studys_config(config, tmp_path):
    found = config(
        "output_dir: output\ndatafile: input/data.csv\nlabfile: input/Labels.csv\ncolumn: 2\n"
        "number_of_features: 50\ngenes: input/genes.txt\nhuman: true\ntools_to_run: [kNN50, scmapcell]\n"
    )
    (dataset,) = found.datasets.values()
    assert (dataset.labels, dataset.label_number, dataset.rows) == (tmp_path / "input/Labels.csv", 2, "cells")
    knn, scmap = found.variants["classify"]
    assert (knn.method.k, knn.method.genes, knn.method.normalisation, scmap.name) == (50, 50, "log1p", "scmap_cell")
    assert result_folder_of(tmp_path / "config.yml") == str(tmp_path / "output")
    with pytest.raises(InputError, match=r"Garnett_CV needs `Garnett_CV: \{markers: FILE"):
        config("datafile: a.csv\nlabfile: b.csv\ntools_to_run: Garnett_CV")
