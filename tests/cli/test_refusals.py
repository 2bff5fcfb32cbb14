"""Bad usage gets one message, exit status 2, and changes nothing."""

import sys

import pytest

from scgrid.cli.main import main


@pytest.fixture
def refusal(monkeypatch, capsys):
    def refuse(*arguments):
        monkeypatch.setattr(sys, "argv", ["scgrid", *map(str, arguments)])
        with pytest.raises(SystemExit) as ended:
            main()
        assert ended.value.code == 2
        return capsys.readouterr().err

    return refuse


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("--label celltype", "Did you mean 'cell_type'"),
        ("--label cell_type --methods smv", "Did you mean 'svm'"),
        ("--label cell_type --methods harmony", "method of the task 'integrate'"),
        ("--label cell_type --methods missing.py:Mine", "No such file"),
        ("--label cell_type --methods collections:Counter", "neither a scgrid method nor"),
        ("--label cell_type --folds 1", "greater than or equal to 2"),
        ("--label cell_type --folds 3 --fold-column batch", "not both"),
        ("--label cell_type --task integrate --batch bach", "Did you mean 'batch'"),
        ("--label cell_type --engine spark", "'ray', 'dask' or 'serial'"),
    ],
)
def test_bad_flags(refusal, small_file, tmp_path, flags, message):
    before = small_file.read_bytes()
    assert message in refusal("run", small_file, *flags.split(), "--out", tmp_path / "out")
    assert not (tmp_path / "out").exists()
    assert small_file.read_bytes() == before


@pytest.mark.parametrize(
    ("experiment", "message"),
    [
        ("{method: [svm]}", "Did you mean 'methods'"),
        ("{methods: [{knn: {kk: 3}}]}", "Did you mean 'k'"),
        ("{methods: [{knn: {k: [3, 0]}}]}", "greater than 0"),
        ("{methods: [{'sklearn.svm:SVC': {kernal: rbf}}]}", "Did you mean 'kernel'"),
        ("{methods: [{command: {run: no-such-program}}]}", "was not found"),
        ("{design: crossvalidation}", "Did you mean 'cross_validation'"),
        ("{datasets: [smal]}", "Did you mean 'small'"),
    ],
)
def test_bad_configs(refusal, small_file, tmp_path, experiment, message):
    config = tmp_path / "grid.yaml"
    config.write_text(
        f"datasets: {{small: {{path: {small_file}, label: cell_type}}}}\nexperiments: {{e: {experiment}}}"
    )
    assert message in refusal("run", config, "--out", tmp_path / "out")


def test_a_missing_file(refusal, tmp_path):
    assert "does not exist" in refusal("run", tmp_path / "absent.h5ad", "--label", "x", "--out", tmp_path / "out")


def test_a_folder_that_scgrid_did_not_make_is_left_alone(refusal, small_file, tmp_path):
    (tmp_path / "results.csv").write_text("mine")
    assert "left alone" in refusal("run", small_file, "--label", "cell_type", "--out", tmp_path)
    assert "not a scgrid result folder" in refusal("report", tmp_path)
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [("results.csv", "mine")]
