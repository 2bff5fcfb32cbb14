import shlex

import pandas as pd
import pytest
from sklearn.metrics import f1_score

from scgrid.cli.commands import export, inspect
from scgrid.core.errors import InputError
from scgrid.report.saving import save
from tests.support import planted, scgrid


def test_inspect_shows_the_data_its_problems_and_a_command(tmp_path, capsys):
    data = planted()
    data.obs["cell_type"] = ["b cell", None, *data.obs["cell_type"][2:]]
    data.write_h5ad(path := tmp_path / "my data.h5ad")
    inspect.command([str(path)])
    printed = capsys.readouterr().out
    for expected in (
        "240 cells x 120 genes",
        "those of X, on the counts scale",
        "symbols in capitals",
        "Label columns: 'cell_type' (4)",
        "Batch columns: 'batch' (2)",
        "Labels such as 'unknown' count as cell types",
        "1 cells without a label",
        "under 10 cells: 'b cell'",
        "may be one: 'B cell' and 'b cell'",
    ):
        assert expected in printed
    counts = pd.crosstab(data.obs["cell_type"], data.obs["batch"]).loc["unknown"]
    assert f"unknown {counts.sum()} {counts['b0']} {counts['b1']}" in " ".join(printed.split())
    command = ["scgrid", "run", str(path), "--label", "cell_type", "--batch", "batch", "--out", "results"]
    assert shlex.split(printed.splitlines()[-2]) == command


def test_an_export_replaces_only_an_export(tmp_path):
    table, path = pd.DataFrame({"cell": ["a"]}), tmp_path / "out.csv"
    path.write_text("mine\n")
    with pytest.raises(InputError, match="--overwrite"):
        save(table, path)
    assert path.read_text() == "mine\n"
    save(table, path, overwrite=True)
    save(table.assign(cell="b"), path)
    assert path.read_text() == "cell\nb\n"


@pytest.mark.slow
def test_bad_input_exits_with_2_and_leaves_nothing(tmp_path):
    data = planted()
    data.obs["cell_type"] = "T"
    data.write_h5ad(tmp_path / "one.h5ad")
    done = scgrid("run", "one.h5ad", "--label", "cell_type", "--methods", "nmc", "--out", "out", cwd=tmp_path)
    assert (done.returncode, "has only 'T' left" in done.stderr, "Traceback" in done.stderr) == (2, True, False)
    assert not (tmp_path / "out").exists()


@pytest.mark.slow
def test_the_first_studys_files_in_and_out(tmp_path):
    data = planted(genes=12)
    data.obs["cell_type"] = data.obs["cell_type"].replace("unknown", "NK")
    data.to_df().astype(int).to_csv(tmp_path / "data.csv")
    data.obs[["batch", "cell_type"]].to_csv(tmp_path / "Labels.csv", index=False)
    (tmp_path / "config.yml").write_text(
        "output_dir: output\ndatafile: data.csv\nlabfile: Labels.csv\ncolumn: 2\ntools_to_run: [kNN9, SVM_rejection]\n"
    )
    done = scgrid("run", tmp_path / "config.yml", "--engine", "serial")
    assert done.returncode == 0, done.stderr
    out = tmp_path / "output"
    for _ in range(2):
        export.command(str(out), out, layout="abdelaal")
    assert sorted(file.stem for file in (out / "evaluation/F1").iterdir()) == ["SVM_rejection", "kNN9"]
    truth, called, times = (
        pd.read_csv(out / f"SVM_rejection/SVM_rejection_{part}.csv")["x"] for part in ("true", "pred", "training_time")
    )
    assert sorted(truth) == sorted(data.obs["cell_type"])
    assert (times > 0).tolist() == [True] * 5
    kept = called != "Unknown"
    f1 = pd.Series(f1_score(truth[kept], called[kept], average=None))
    summary, per_class, confusion = (
        pd.read_csv(out / f"evaluation/{part}/SVM_rejection.csv", index_col=0)
        for part in ("Summary", "F1", "Confusion")
    )
    expected = {"MedF1": f1.median(), "Acc": (truth == called)[kept].mean(), "PercUnl": 1 - kept.mean()}
    assert summary.iloc[0].to_dict() == pytest.approx(expected)
    assert per_class["x"].tolist() == pytest.approx(f1.tolist())
    assert confusion["Unknown"].sum() == (~kept).sum() > 0
    (out / ".scgrid_export.json").unlink()
    with pytest.raises(InputError, match="no earlier export"):
        export.command(str(out), out, method="kNN9", layout="abdelaal")
