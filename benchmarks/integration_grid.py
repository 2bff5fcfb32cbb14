"""The default integration grid on the Kang data against a scanpy script scored by scib-metrics.

The script runs only those default methods that scanpy users have in Python, and gets exact neighbours.
"""

import subprocess
import sys
import tempfile
import time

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
        sc.pp.combat(data, "batch", inplace=False),
        harmonypy.run_harmony(sc.pp.pca(sc.pp.scale(data.X.toarray(), max_value=10), 20), data.obs, "batch").Z_corr,
        stitched.X.toarray(),
    )
    data.obsm["X_pca"] = before
    bbknn.bbknn(data, batch_key="batch")  # scib-metrics cannot score a graph
    start = time.process_time()
    for output in outputs:
        reduced = np.asarray(output) if output.shape[1] <= 50 else sc.pp.pca(output, 50)
        scib_reference(reduced, before, data.obs["cell_type"].to_numpy(), data.obs["batch"].to_numpy())
    print(time.process_time() - start)


def compare(path):
    import scgrid
    from benchmarks._measure import task_usage, wall_timed

    def row(work, theirs, ours):
        return {"work": work, "script": theirs, "scgrid": ours, "ratio": theirs / ours}

    start = time.perf_counter()
    scoring = float(subprocess.check_output([sys.executable, "-m", __spec__.name, path]).split()[-1])
    whole = time.perf_counter() - start
    for name, methods in (("the same methods", ["--methods", METHODS]), ("every default method", [])):
        with tempfile.TemporaryDirectory() as out:
            flags = "--label", "cell_type", "--batch", "batch", "--task", "integrate", *methods
            seconds = wall_timed(sys.executable, "-m", "scgrid", "run", path, *flags, "--out", out)
            yield row(f"whole run, {name}, wall s", whole, seconds)
            if methods:
                spent = task_usage(scgrid.load(out))["cpu_seconds"]
                for work, kinds in (
                    ("the same metrics", "neighbours|scib"),
                    ("with scgrid's own", "neighbours|scib|score"),
                ):
                    chosen = spent.filter(regex=f"^({kinds}) of (uncorrected|combat|harmony|scanorama) ")
                    yield row(f"scoring, {work}, CPU s", scoring, chosen.sum())


if __name__ == "__main__":
    if sys.argv[1:]:
        scanpy_script(sys.argv[1])
    else:
        from benchmarks._measure import print_rows, shared

        print_rows(compare(shared() / "data/pbmc_kang_8donors_12k.h5ad"))
