import pytest
from sklearn.linear_model import RidgeClassifier

from scgrid.api.check import check
from scgrid.core.errors import InputError
from scgrid.grid.yaml_file import parse_settings
from scgrid.methods.classify.knn import NearestNeighbours
from tests.support import scgrid

FAULTY = """
from scgrid.methods.classify.nmc import NearestMean

class Faulty(NearestMean):
    def fit(self, train):
        train.matrix.data += 0.001
        return super().fit(train)
"""


def test_a_failed_check_is_named_and_exits_with_1(tmp_path):
    (tmp_path / "mine.py").write_text(FAULTY)
    done = scgrid("check", "mine.py:Faulty", cwd=tmp_path)
    assert done.returncode == 1, done.stderr
    assert [line.split()[0] for line in done.stdout.splitlines() if "failed" in line] == ["input_unchanged"]


@pytest.mark.parametrize(
    ("reference", "settings"),
    [
        ("nmc", "{}"),
        ("uncorrected", "{}"),
        ("sklearn.linear_model:RidgeClassifier", "{alpha: 2}"),
        (NearestNeighbours(k=3), None),
        (RidgeClassifier(), {"alpha": 2}),
    ],
)
def test_names_of_both_tasks_and_estimators_pass(reference, settings):
    results = check(reference, settings)
    assert results[0].status == "passed"
    assert {result.status for result in results} <= {"passed", "not applicable"}


@pytest.mark.parametrize(
    ("reference", "settings", "message"),
    [
        ("harmoni", "{}", "Did you mean 'harmony'"),
        ("knn", "k=5", "Write the settings"),
        ("knn", "{k: 0}", "greater"),
        (print, None, "neither"),
    ],
)
def test_bad_usage_is_explained(reference, settings, message):
    with pytest.raises(InputError, match=message):
        check(reference, settings)


def test_settings_are_read_as_in_a_config():
    assert parse_settings("{tol: 1e-3, label: no}") == parse_settings('{"tol":0.001,"label":"no"}')
    assert check("sklearn.linear_model:RidgeClassifier", "{tol: 1e-3}")[0].status == "passed"
