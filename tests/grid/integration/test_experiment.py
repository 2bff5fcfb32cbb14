import numpy as np
import pandas as pd
import pytest

from scgrid.core.errors import InputError
from scgrid.report.files import write_report
from scgrid.storage.store import Store
from tests.integration_support import QUICK, case_of, config_of, integrate, metrics_of, results_of
from tests.support import TYPES, plan_of, planted

LENIENT = {"min_log_fold_change": 1}


@pytest.fixture(scope="module")
def everything(tmp_path_factory):
    with Store.claim(tmp_path_factory.mktemp("grid") / "out") as store:
        analyses = {"clusterings": "ward", "markers": LENIENT, "entropy_k": [5, 30, 120], "pseudo_batches": 2}
        yield integrate(store, planted(), methods=["limma"], **analyses)


def test_the_controls_mark_the_ends_of_the_scale_and_stand_apart(everything):
    scores = metrics_of(everything)["integration_score"]
    assert scores["shuffled_cells"] < 0.45 < scores["uncorrected"] < scores["limma"] - 0.1
    assert scores["label_oracle"] > 0.95
    assert list(everything.ranking["method"]) == ["limma"]
    assert everything.ranking["low"][0] < scores["limma"] < everything.ranking["high"][0]


def test_a_batch_effect_is_reported_in_words(everything):
    metrics, notes = case_of(everything)
    assert metrics["same_batch_share"] > 0.8 > 0.55 > metrics["same_batch_share_permuted"]
    assert "Do you need correction at all? Yes" in notes


def test_no_batch_effect_needs_no_correction(store):
    results = integrate(store, planted(batch_effect=0), methods=["uncorrected"], **QUICK)
    assert "Probably not" in case_of(results)[1]


def test_entropy_against_k_passes_through_the_main_value(everything):
    curve = everything.tables["entropy_by_k"].query("method == 'uncorrected'").set_index("k")
    assert curve.loc[30, "batch_entropy"] == metrics_of(everything).loc["uncorrected", "batch_entropy"]
    assert curve["cell_type_entropy"].is_monotonic_increasing
    assert list(curve.index) == [5, 30, 120]


def test_pseudo_batches_measure_only_what_the_corrector_moves(everything):
    distortion = metrics_of(everything, "pseudo_batches")["pseudo_batch_distortion"]
    assert distortion["uncorrected"] == 0 < distortion["limma"] < 0.15


def test_the_best_clustering_is_the_bound_over_five_fractions(everything):
    runs = everything.tables["clusterings"].query("method == 'limma'")
    assert list(runs["gene_fraction"]) == [0.05, 0.1, 0.2, 0.5, 1]
    best = everything.tables["best_clusterings"].set_index("method").loc["limma"]
    assert best["ari_upper_bound"] == runs["ari"].max() == 1 > runs["ari"].min()
    assert best["vi_lower_bound"] == runs["vi"].min()
    assert "upper bound" in case_of(everything)[1]


def test_the_export_has_the_inputs_order_with_entropies_and_a_umap(everything):
    data, exported = planted(), everything.export("limma")
    assert list(exported.obs_names) == list(data.obs_names)
    assert list(exported.obs["label"]) == list(data.obs["cell_type"])
    assert exported.obs["batch_entropy"].mean() == metrics_of(everything).loc["limma", "batch_entropy"]
    points = pd.DataFrame(exported.obsm["X_umap"]).groupby(data.obs["cell_type"].to_numpy())
    assert points.std().max().max() < points.mean().std().max() / 2


def test_reading_in_blocks_changes_nothing_and_a_sampled_umap_says_so(everything, store, monkeypatch):
    monkeypatch.setattr("scgrid.grid.integration.outputs.READ_VALUES", 10_000)
    results = integrate(store, planted(), methods=["limma", "uncorrected"], **QUICK | {"markers": LENIENT, "umap": 100})
    pd.testing.assert_frame_equal(results.tables["markers"], everything.tables["markers"])
    assert 100 <= np.isfinite(results.export("limma").obsm["X_umap"][:, 0]).sum() < 120
    assert "about 100 of the 240 cells" in case_of(results)[1]


def test_shuffling_cells_and_genes_detaches_no_value(everything, store):
    random = np.random.default_rng(0)
    data = planted()[random.permutation(240), random.permutation(120)].copy()
    results = integrate(store, data, methods=["limma"], **QUICK | {"markers": LENIENT})
    shuffled, original = results.export("limma"), everything.export("limma")[data.obs_names, data.var_names]
    np.testing.assert_allclose(shuffled.X, original.X, atol=1e-4)
    np.testing.assert_allclose(shuffled.obs["batch_entropy"], original.obs["batch_entropy"])
    tables = (one.tables["markers"].query("method == 'limma'") for one in (results, everything))
    ours, theirs = (set(zip(table["population"], table["gene"], strict=True)) for table in tables)
    assert ours == theirs != set()


def test_without_labels_there_are_scores_but_no_winner(store):
    data = planted()
    del data.obs["cell_type"]
    results = integrate(store, data, None, methods=["limma"], umap=False)
    metrics = metrics_of(results)
    assert "integration_score" not in metrics
    assert "label_oracle" not in metrics.index
    for name in ("batch_entropy", "ilisi", "kbet_overall", "pcr_comparison"):
        assert metrics.loc["limma", name] > metrics.loc["uncorrected", name] + 0.2
    assert "no method wins" in case_of(results)[1]


def test_confounded_batches_are_named(store):
    data = planted(batch_effect=0)
    data.obs.loc[data.obs["cell_type"] == TYPES[0], "batch"] = "sorted"
    results = integrate(store, data, methods=["uncorrected"], **QUICK)
    assert "The batches 'sorted' are confounded" in case_of(results)[1]
    assert metrics_of(results).loc["uncorrected", "mixing"] > 0.9
    assert list(results.tables["mixing"]["ilisi"].isna()) == [True, False, False]


def test_wholly_confounded_data_gets_no_score(store):
    data = planted(cells=60)
    data.obs["batch"] = data.obs["cell_type"]
    results = integrate(store, data, methods=["limma"], **QUICK | {"scib": True})
    assert not {"integration_score", "scib_total", "kbet"} & set(metrics_of(results))
    assert "cannot tell" in case_of(results)[1]
    assert "kbet is undefined: no cell type of 10 cells or more is in two batches." in results.notes(0)


def test_a_handful_of_cells_fails_no_task(store):
    results = integrate(store, planted(cells=6), methods=["limma"], clusterings="leiden", gene_fractions=0.01)
    assert results.counts["failed"] == results.counts["pending"] == 0
    assert metrics_of(results)["batch_entropy"].notna().sum() == 4


def test_unit_length_cells_keep_their_markers_except_with_the_preset(store, tmp_path):
    plugin = tmp_path / "unit.py"
    plugin.write_text(
        "from sklearn.preprocessing import normalize\n"
        "from scgrid.methods.contract import Corrector\n"
        "class Unit(Corrector):\n"
        "    output, unit_length = 'matrix', True\n"
        "    def correct(self, cells):\n"
        "        return normalize(cells.matrix)\n"
    )
    experiment = QUICK | {"methods": [f"{plugin}:Unit", "uncorrected"], "markers": LENIENT}
    restored, raw = (metrics_of(integrate(store, planted(), preset=one, **experiment)) for one in (None, "paper"))
    assert restored.loc["unit.py:Unit", "marker_jaccard"] == restored.loc["uncorrected", "marker_jaccard"] > 0.3
    assert raw.loc["unit.py:Unit", "marker_share"] == raw.loc["unit.py:Unit", "marker_recall"] == 0
    assert raw.loc["unit.py:Unit", "marker_jaccard"] > 0
    assert restored.loc["unit.py:Unit", "marker_recall"] > 0.9


def test_markers_do_not_depend_on_the_base_of_the_log(store):
    experiment = QUICK | {"methods": ["uncorrected"], "markers": LENIENT}
    natural, binary = (
        integrate(store, planted(), normalisation=name, **experiment).tables["markers"] for name in ("log1p", "log2p1")
    )
    np.testing.assert_allclose(natural["log_fold_change"], binary["log_fold_change"], atol=1e-4)


def test_variable_genes_do_not_depend_on_the_base_of_the_stored_log(store):
    chosen = []
    for scale, divisor in (("log", 1), ("log2", np.log(2))):
        data = planted()
        data.X = data.X.log1p() / divisor
        config = config_of(data, methods=["uncorrected"], genes=40, **QUICK)
        config["datasets"]["data"]["scale"] = scale
        chosen.append(list(results_of(store, config).export("uncorrected").var_names))
    assert chosen[0] == chosen[1]


def test_gene_fractions_of_a_corrector_that_takes_counts(store):
    analyses = QUICK | {"clusterings": "ward", "gene_fractions": 0.5}
    results = integrate(store, planted(), methods=["limma"], normalisation="counts", genes=40, **analyses)
    assert results.tables["clusterings"]["ari"].notna().all()


def test_a_users_markers_are_matched_by_name(everything, store, tmp_path):
    found = everything.tables["markers"].query("method == 'limma' and population == 'B cell'")
    up, down = (found["gene"][sign * found["log_fold_change"] > 0].iloc[0] for sign in (1, -1))
    table = tmp_path / "markers.csv"
    table.write_text(f"cell_type,gene\nB cells,{up.lower()}\nB cells,{down}\nB cells,ABSENT\n")
    results = integrate(store, planted(), methods=["limma"], **QUICK | {"markers": LENIENT | {"table": str(table)}})
    (row,) = results.tables["marker_overlap"].itertuples()
    assert (row.population, row.listed, row.analysed, row.recovered, row.share) == ("B cell", 3, 2, 1, 0.5)


def test_a_method_that_cannot_run_on_pseudo_batches_keeps_its_rank(store):
    plan, _ = plan_of(store, config_of(planted(), methods=["scanorama"], pseudo_batches=10, **QUICK))
    side, main = plan.entries[0].parts
    assert "pseudo-batch" in plan.skips[side.scores[0]]
    assert not set(main.costs + main.scores) & set(plan.skips)


def test_quadratic_clusterings_run_only_on_request_and_controls_follow_the_axes(store):
    plan, _ = plan_of(store, config_of(planted(), methods=["limma"], genes=[50, 100], seed=[1, 2]))
    assert {title.split()[0] for title in plan.titles.values()} & {"leiden", "louvain", "ward", "sc3"} == {
        "leiden",
        "louvain",
    }
    controls = [(entry.method, entry.settings["genes"]) for entry in plan.entries if entry.traits["control"]]
    assert controls == [("uncorrected", 50), ("uncorrected", 100), ("shuffled_cells", 50), ("label_oracle", "all")]


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"clusterings": ["lieden"]}, "Did you mean 'leiden'"),
        ({"gene_fractions": [5]}, "less than or equal to 1"),
        ({"entropy_k": 0}, "greater than or equal to 1"),
        ({"pseudo_batches": 100}, "too few for 100 pseudo-batches"),
        ({"markers": "absent.csv"}, "Cannot read"),
    ],
)
def test_bad_keys_are_explained(store, keys, message):
    with pytest.raises(InputError, match=message):
        plan_of(store, config_of(planted(), methods=["limma"], **keys))


@pytest.mark.parametrize("label", ["cell_type", None])
def test_with_one_batch_mixing_is_undefined_and_the_other_cases_run(store, label):
    config = config_of(planted()[:, :60].copy(), label, methods=["limma"], umap=False, downsample={"batches": [1, 2]})
    results = results_of(store, config)
    write_report(results)
    alone, both = (results.standings_of(case).set_index("method") for case in (0, 1))
    assert (alone.loc["limma", "standing"], both.loc["limma", "standing"]) == ("skipped", "ranked")
    assert "one batch" in alone.loc["limma", "reason"]
    assert "All cells are of one batch, 'b0'" in " ".join(results.notes(0))
    scored = set(results.results.loc[results.results["settings"].str.contains('"batches":1'), "metric"])
    assert not scored & {"integration_score", "mixing", "batch_entropy", "ilisi", "kbet_overall", "pcr_comparison"}
    assert not scored & {"kbet", "bras", "scib_batch", "scib_total", "batch_effect"}
    assert ({"biology", "cell_type_entropy", "scib_biology"} <= scored) == bool(label)
