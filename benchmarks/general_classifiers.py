"""The six general-purpose classifiers over 5 folds: `scgrid run` against a plain scikit-learn + joblib script.

Arguments: data set names. The whole runs are in wall seconds, the methods in CPU seconds.
"""

import json
import subprocess
import sys
import tempfile
import time
import warnings

DATASETS = (
    "pancreas_baron_mouse",
    "pbmc_zheng_sorted_3874",
    "pbmc_kang_8donors_12k",
    "pancreas_baron_human_2142",
    "brain_zeisel",
    "cellbench_celseq2_5cl",
)
METHODS = ("lda", "svm_rejection", "svm", "rf", "knn", "nmc")


def plain_fold(name, values, labels, train, test):
    from sklearn.calibration import CalibratedClassifierCV
    from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
    from sklearn.ensemble import RandomForestClassifier
    from sklearn.neighbors import KNeighborsClassifier, NearestCentroid
    from sklearn.svm import LinearSVC

    warnings.simplefilter("ignore")
    model = {
        "lda": LinearDiscriminantAnalysis(),
        "svm_rejection": CalibratedClassifierCV(LinearSVC(), cv=3),
        "svm": LinearSVC(),
        "rf": RandomForestClassifier(50, random_state=0),
        "knn": KNeighborsClassifier(9),
        "nmc": NearestCentroid(),
    }[name]
    start = time.process_time()
    known, query = (values[rows].toarray().astype(float) if name == "lda" else values[rows] for rows in (train, test))
    return name, test.tolist(), model.fit(known, labels[train]).predict(query).tolist(), time.process_time() - start


def plain_script(path):
    """The fastest that a user would write: sparse float32, one process a core, nothing stored."""
    import anndata
    from joblib import Parallel, delayed
    from sklearn.model_selection import StratifiedKFold

    data = anndata.read_h5ad(path)
    data = data[:, data.X.getnnz(axis=0) > 0]  # as scgrid does
    data = data[data.obs.groupby("cell_type", observed=True)["cell_type"].transform("size") >= 10]
    values, labels = data.X.astype("float32").log1p(), data.obs["cell_type"].to_numpy(str)
    folds = list(StratifiedKFold(5, shuffle=True, random_state=0).split(labels, labels))
    jobs = (delayed(plain_fold)(name, values, labels, *fold) for name in METHODS for fold in folds)
    print(json.dumps(Parallel(-1)(jobs)))


def compare(name):
    import numpy as np

    import scgrid
    from benchmarks._measure import shared, wall_timed

    path = shared() / "data" / f"{name}.h5ad"
    start = time.perf_counter()
    folds = json.loads(subprocess.check_output([sys.executable, "-m", __spec__.name, "--plain", path]))
    plain = time.perf_counter() - start
    with tempfile.TemporaryDirectory() as out:
        flags = "--label", "cell_type", "--preset", "paper", "--folds", 5, "--methods", ",".join(METHODS)
        ours = wall_timed(sys.executable, "-m", "scgrid", "run", path, *flags, "--out", out)
        results = scgrid.load(out)
        yield {
            "data": name,
            "work": "whole run",
            "scikit-learn": plain,
            "scgrid": ours,
            "ratio": plain / ours,
            "same labels": "",
        }
        for method in METHODS:
            own = [fold for fold in folds if fold[0] == method]
            rows, labels = (np.concatenate([fold[column] for fold in own]) for column in (1, 2))
            predicted = results.export(method)["predicted"]
            same = (predicted.to_numpy(object) == labels[rows.argsort()])[predicted.notna()].mean()
            theirs, mine = sum(fold[3] for fold in own), results.standings.set_index("method")["cpu_seconds"][method]
            yield {
                "data": name,
                "work": method,
                "scikit-learn": theirs,
                "scgrid": mine,
                "ratio": theirs / mine,
                "same labels": f"{same:.1%}",
            }


if __name__ == "__main__":
    if sys.argv[1:2] == ["--plain"]:
        plain_script(sys.argv[2])
    else:
        from benchmarks._measure import print_rows

        print_rows(row for name in sys.argv[1:] or DATASETS for row in compare(name))
