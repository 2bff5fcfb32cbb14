"""Which tasks a change reruns."""

import os
import shutil
from dataclasses import replace

import pytest

from scgrid.core.fingerprint import fingerprint
from tests.support import plan_of, planted

METHOD = """
from scgrid import Classifier
from {helper} import FACTOR
class Mine(Classifier):
    def fit(self, train):
        return 1
"""


def keys(store, source, methods=("nmc",), **options):
    return set(plan_of(store, source, label="cell_type", methods=list(methods), **options)[1])


def new_fits(store, before, source, methods):
    tasks = plan_of(store, source, label="cell_type", methods=methods)[1]
    assert before <= set(tasks)
    return [task.title for key, task in tasks.items() if key not in before and "method" in task.arguments]


def test_keys_depend_on_content_and_not_on_path_or_format(store, small_file, tmp_path):
    data = planted()
    data.write_zarr(tmp_path / "other.zarr")
    expected = keys(store, small_file)
    assert keys(store, shutil.copy(small_file, tmp_path / "renamed.h5ad")) == expected
    assert keys(store, tmp_path / "other.zarr") == expected
    data.obs["unused"] = 1
    data.X = data.X.toarray().astype("uint16")
    assert keys(store, data) == expected


def test_a_new_method_or_setting_adds_only_its_own_tasks(store, small_file):
    before = keys(store, small_file, ["knn", "svm_rejection"])
    assert len(new_fits(store, before, small_file, ["knn", "svm_rejection", "nmc"])) == 5
    assert len(new_fits(store, before, small_file, [{"knn": {"k": [9, 50]}}, "svm_rejection"])) == 5
    assert new_fits(store, before, small_file, ["knn", {"svm_rejection": {"threshold": [0.5, 0.7]}}]) == []


@pytest.mark.parametrize("change", ["value", "label"])
def test_changed_data_shares_no_fit_even_with_the_old_time_stamp(store, tmp_path, change):
    path, data = tmp_path / "data.h5ad", planted()
    data.write_h5ad(path)
    before, stamp = keys(store, path), path.stat()
    if change == "value":
        data.X.data[0] += 1
    else:
        data.obs["cell_type"] = data.obs["cell_type"].to_numpy()[::-1]
    data.write_h5ad(path)
    os.utime(path, ns=(stamp.st_atime_ns, stamp.st_mtime_ns))
    after = plan_of(store, path, label="cell_type", methods=["nmc"])[1]
    assert not before & {key for key, task in after.items() if "nmc" in task.title}


@pytest.mark.parametrize("edited", ["method", "helper"])
def test_editing_a_method_or_what_it_imports_reruns_it_alone(store, small_file, tmp_path, edited):
    files = {"method": tmp_path / "metrics.py", "helper": tmp_path / f"helper_of_{edited}.py"}
    files["helper"].write_text("FACTOR = 1")
    files["method"].write_text(METHOD.format(helper=files["helper"].stem))
    methods = ["nmc", f"{files['method']}:Mine"]
    before = keys(store, small_file, methods)
    files[edited].write_text(files[edited].read_text().replace("1", "2"))
    assert before & keys(store, small_file, methods) == keys(store, small_file, ["nmc"])


def test_moving_a_method_file_reruns_nothing(store, small_file, tmp_path):
    found = []
    for folder in (tmp_path / "here", tmp_path / "there"):
        folder.mkdir()
        (folder / "mine.py").write_text(METHOD.replace("from {helper} import FACTOR", ""))
        found.append(keys(store, small_file, [f"{folder}/mine.py:Mine"]))
    assert found[0] == found[1]


def test_a_change_to_the_adapter_reruns_a_users_estimator(store, small_file, monkeypatch):
    methods = ["nmc", "sklearn.linear_model:RidgeClassifier"]
    before = keys(store, small_file, methods)

    def after_an_edit(module):
        found = fingerprint(module)
        return replace(found, key="edited") if module == "scgrid.methods.estimator" else found

    monkeypatch.setattr("scgrid.grid.builder.fingerprint", after_an_edit)
    assert before & keys(store, small_file, methods) == keys(store, small_file, ["nmc"])
