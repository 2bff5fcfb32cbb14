"""The default integration grid on the Kang data against a scanpy script scored by scib-metrics, in wall seconds.

The script runs only those default methods that scanpy users have in Python, and gets exact neighbours.
"""

import sys
import tempfile

from benchmarks._measure import print_rows, shared, wall_timed

METHODS = "combat,harmony,scanorama,bbknn"


def scanpy_script(path):
    import bbknn
    import harmonypy
    import numpy as np
    import scanorama
    import scanpy as sc

    from tests.scib_reference import scib_reference

    data = sc.read_h5ad(path)
    data = data[np.argsort(data.obs["batch"].to_numpy(), kind="stable")].copy()
    data.X = data.X.astype(np.float32)
    sc.pp.normalize_total(data, target_sum=1e4)
    sc.pp.log1p(data)
    before = sc.pp.pca(data.X, 50)
    parts = [data[data.obs["batch"] == name].copy() for name in data.obs["batch"].unique()]
    stitched = sc.concat(scanorama.correct_scanpy(parts, verbose=0))
    outputs = (
        before,
        sc.pp.pca(sc.pp.combat(data, "batch", inplace=False), 50),
        harmonypy.run_harmony(sc.pp.pca(sc.pp.scale(data.X.toarray(), max_value=10), 20), data.obs, "batch").Z_corr,
        sc.pp.pca(stitched.X.toarray(), 50),
    )
    data.obsm["X_pca"] = before
    bbknn.bbknn(data, batch_key="batch")  # scib-metrics cannot score a graph
    for output in outputs:
        scib_reference(np.asarray(output), before, data.obs["cell_type"].to_numpy(), data.obs["batch"].to_numpy())


def compare(path):
    theirs = wall_timed(sys.executable, "-m", __spec__.name, path)
    for name, methods in ((METHODS, ["--methods", METHODS]), ("every default method", [])):
        with tempfile.TemporaryDirectory() as out:
            flags = "--label", "cell_type", "--batch", "batch", "--task", "integrate", *methods
            ours = wall_timed(sys.executable, "-m", "scgrid", "run", path, *flags, "--out", out)
        yield {"scgrid's methods": name, "script": theirs, "scgrid": ours, "ratio": theirs / ours}


if __name__ == "__main__":
    if sys.argv[1:]:
        scanpy_script(sys.argv[1])
    else:
        print_rows(compare(shared() / "data/pbmc_kang_8donors_12k.h5ad"))
