import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.neighbors import kneighbors_graph

from scgrid.core.errors import InputError
from tests.integration_support import QUICK, case_of, config_of, integrate, metrics_of, results_of
from tests.support import plan_of, planted


@pytest.fixture
def data():
    data = planted(cells=150, genes=60)
    data.obs_names = [f"{row:04d}" for row in range(150)]
    random = np.random.default_rng(0)
    data.obsm["X_model"] = 8 * pd.get_dummies(data.obs["cell_type"]).to_numpy(float) + random.normal(size=(150, 3))
    data.obsp["connectivities"] = kneighbors_graph(data.obsm["X_model"], 20)
    data.layers["corrected"] = np.log1p(data.X.toarray()) - 0.1
    return data


def scored(store, source, analyses=QUICK, **settings):
    return integrate(store, source, methods=[{"precomputed": settings}], **analyses)


def keys_of(store, source, **settings):
    return plan_of(store, config_of(source, methods=[{"precomputed": settings}], **QUICK))[0].entries[0].parts[0].scores


def test_an_embedding_is_ranked_without_a_time(store, data):
    results = scored(store, data, obsm="X_model")
    np.testing.assert_allclose(results.export("precomputed").obsm["X_emb"], data.obsm["X_model"], rtol=1e-6)
    assert results.ranking["score"][0] > 0.9
    assert "seconds" not in metrics_of(results)
    assert list(scored(store, data, obsm="X_model", made_with_labels=True).ranking["standing"]) == ["uses labels"]


def test_a_graph_and_a_matrix_are_joined_by_cell_and_gene(store, data, tmp_path):
    random, path = np.random.default_rng(1), tmp_path / "other.h5ad"
    data[random.permutation(150), random.permutation(60)].copy().write_h5ad(path)
    part, analyses = data[10:].copy(), {"controls": False, "clusterings": "leiden", "gene_fractions": [0.5]}
    results = scored(store, part, analyses, file=path, obsp="connectivities")
    assert (results.export("precomputed").obsp["connectivities"] != part.obsp["connectivities"]).nnz == 0
    metrics = metrics_of(results).loc["precomputed"]
    assert metrics["integration_score"] > 0.85
    assert metrics["cell_type_entropy"] == 0
    assert "not comparable" in case_of(results)[1]
    matrix = scored(store, part, analyses, file=path, layer="corrected").export("precomputed")
    np.testing.assert_allclose(matrix.X, part[:, matrix.var_names].layers["corrected"])


@pytest.mark.parametrize("name", ["a.csv", "a.tsv.gz", "r.txt", "a.parquet"])
def test_a_table_is_joined_by_ids_that_look_like_numbers(store, data, tmp_path, name):
    table = pd.DataFrame(data.obsm["X_model"], data.obs_names, ["a", "b", "c"]).iloc[::-1]
    if name.endswith("parquet"):
        table.to_parquet(tmp_path / name)
    else:
        table.to_csv(tmp_path / name, sep="," if "csv" in name else "\t", index_label=False if name[0] == "r" else None)
    exported = scored(store, data, file=tmp_path / name).export("precomputed")
    np.testing.assert_allclose(exported.obsm["X_emb"], data.obsm["X_model"], rtol=1e-6)


def test_keys_follow_the_content_and_not_the_place(store, data, tmp_path):
    data.write_h5ad(tmp_path / "data.h5ad")
    first = keys_of(store, data, obsm="X_model")
    assert keys_of(store, tmp_path / "data.h5ad", obsm="X_model") == first
    data.obsm["X_model"][3, 0] += 1
    assert not set(keys_of(store, data, obsm="X_model")) & set(first)


def test_bad_results_are_refused_before_anything_runs(store, data, tmp_path):
    table = pd.DataFrame(data.obsm["X_model"], data.obs_names)
    files = {"few": table[2:], "twice": pd.concat([table, table[:1]]), "words": table.assign(kind="x")}
    for name, content in files.items():
        content.to_csv(tmp_path / f"{name}.csv")
    np.save(tmp_path / "bare.npy", table)
    data.obsm["holes"] = np.where(np.arange(150)[:, None] == 4, np.nan, table)
    data.obsp["empty"] = sparse.csr_matrix((150, 150))
    cases = [
        ({"obsm": "X_modle"}, "Did you mean 'X_model'"),
        ({"obsm": "holes"}, "1 cells have NaN"),
        ({"obsp": "distances"}, "higher for nearer cells"),
        ({"obsp": "empty"}, "needs edges"),
        ({"obsm": "X_model", "layer": "X"}, "Give one of"),
        ({"file": tmp_path / "few.csv"}, "lacks 2 of the data's 150 cells: '0000', '0001'"),
        ({"file": tmp_path / "twice.csv"}, "repeated: '0000'"),
        ({"file": tmp_path / "words.csv"}, "'kind' are not numbers"),
        ({"file": tmp_path / "bare.npy"}, "with cell IDs"),
        ({"file": tmp_path / "few.csv", "obsm": "X_model"}, "only h5ad and zarr"),
        ({"file": tmp_path / "absent.csv"}, "does not exist"),
    ]
    for settings, message in cases:
        with pytest.raises(InputError, match=message):
            keys_of(store, data, **settings)


def test_pooled_data_sets_that_repeat_cell_ids_are_told_apart_by_name(store, data, tmp_path):
    pd.DataFrame(data.obsm["X_model"], data.obs_names).to_csv(tmp_path / "a.csv")
    config = config_of(data, methods=[{"precomputed": {"obsm": "X_model"}}], pool=True, **QUICK)
    config["datasets"]["other"] = config["datasets"]["data"] | {"anndata": data[:100].copy()}
    assert any("needs a `file`" in reason for reason in plan_of(store, config)[0].skips.values())
    config["experiments"]["it"]["methods"] = [{"precomputed": {"file": tmp_path / "a.csv"}}]
    with pytest.raises(InputError, match="lacks 250 of the data's 250 cells: '0000-data'"):
        plan_of(store, config)
    names = [*data.obs_names + "-data", *data.obs_names[:100] + "-other"]
    values = np.random.default_rng(2).normal(size=(250, 3))
    pd.DataFrame(values, names)[::-1].to_csv(tmp_path / "a.csv")
    exported = results_of(store, config).export("precomputed")
    assert list(exported.obs_names) == names
    np.testing.assert_allclose(exported.obsm["X_emb"], values, rtol=1e-6)


def test_data_sets_with_equal_counts_keep_their_own_embeddings(store, data):
    other = data.copy()
    other.obsm["X_model"] = data.obsm["X_model"][::-1]
    config = config_of(data, methods=[{"precomputed": {"obsm": "X_model"}}], **QUICK)
    config["datasets"]["other"] = config["datasets"]["data"] | {"anndata": other}
    first, second = plan_of(store, config)[0].entries
    assert first.parts != second.parts
