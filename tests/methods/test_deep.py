"""The steps of the methods in the extra `deep`. The conformance suite runs each as a whole."""

import numpy as np
import pytest
from scipy import sparse, stats

from scgrid.methods.classify.cell_blast import CellBlast, _hits, _majority, _Significance
from scgrid.methods.classify.scvi import Scanvi
from scgrid.methods.conformance_data import simulated_counts
from scgrid.methods.correct.scvi import Scvi
from scgrid.methods.deep.posterior import Clouds, Encoder, embed, projection_distances


@pytest.fixture
def torch():
    return pytest.importorskip("torch")


def test_the_projection_distance_is_a_scaled_wasserstein_distance():
    random = np.random.default_rng(0)
    left, right = (Clouds(random.normal(size=(1, 1, 4)), random.normal(0, s, (1, 1, 50, 4))) for s in (1, 3))
    line = (left.centres - right.centres).ravel()
    ours, theirs = (side.draws[0, 0] @ line / np.linalg.norm(line) for side in (left, right))
    expected = np.mean([stats.wasserstein_distance(ours / side.std(), theirs / side.std()) for side in (ours, theirs)])
    assert projection_distances(left, right).item() == pytest.approx(expected)


def test_p_values_are_uniform_for_random_pairs_and_small_for_neighbours():
    random, matrix = np.random.default_rng(0), simulated_counts(90, seed=0).matrix
    encoders = [Encoder(random.normal(size=(150, 8)), np.zeros(8), random.normal(size=(8, 3)), np.zeros(3))]
    centres = embed(matrix, encoders)
    significance = _Significance(matrix, centres, encoders, seed=0)
    by_chance = significance.p_values(matrix, centres, np.repeat(np.arange(90), 9), random.integers(90, size=810))
    assert np.quantile(by_chance, [0.1, 0.5, 0.9]) == pytest.approx([0.1, 0.5, 0.9], abs=0.06)
    assert np.median(significance.p_values(matrix, centres, *_hits(centres, centres, 3))) < 0.05


def test_hits_are_the_union_over_models():
    reference = np.array([[0, 9], [1, 0], [5, 1], [9, 5]], float)[..., None]
    assert _hits(reference, np.zeros((1, 2, 1)), 2)[1].tolist() == [0, 1, 2]


def test_a_label_needs_two_hits_and_a_majority():
    votes, dropped = np.array([[3, 2], [2, 2], [1, 0], [0, 0]]), np.array([[0, 9], [0, 0], [0, 9], [1, 4]])
    prediction = _majority(dropped, votes, np.array(["a", "b"]))
    assert prediction.labels.tolist() == ["a", "a", "a", "b"]
    assert prediction.rejected.tolist() == [False, True, True, True]


@pytest.mark.slow
def test_the_loss_is_the_negative_binomials(torch):
    from scgrid.methods.deep.autoencoder import negative_binomial_loss

    random = np.random.default_rng(0)
    counts, (means, sizes) = random.poisson(1, (9, 7)).astype(float), random.lognormal(size=(2, 9, 7))
    loss = negative_binomial_loss(*map(torch.tensor, (counts, np.log(means), np.log(sizes))))
    assert float(loss) == pytest.approx(-stats.nbinom.logpmf(counts, sizes, sizes / (sizes + means)).mean())


@pytest.mark.slow
def test_the_frozen_encoder_is_the_networks_and_training_separates_populations(torch):
    from scgrid.methods.deep.autoencoder import Autoencoder, train_encoder

    cells = simulated_counts(200, seed=0)
    logs, model = torch.tensor(cells.matrix.log1p().toarray()), Autoencoder(150, 4)
    model.encoder(logs)  # moves the running statistics
    expected = model.eval().encoder(logs).detach().numpy()
    assert embed(cells.matrix, [model.frozen_encoder()])[:, 0] == pytest.approx(expected, abs=1e-6)

    points = embed(cells.matrix, [train_encoder(cells.matrix, dimensions=2, epochs=25, patience=25, seed=0)])[:, 0]
    groups = [points[cells.labels == label] for label in set(cells.labels)]
    assert np.mean([group.var(axis=0).sum() for group in groups]) < 0.05 * points.var(axis=0).sum()


@pytest.mark.slow
def test_the_device_and_the_threads_are_the_tasks(torch, monkeypatch):
    from scgrid.methods.deep.device import task_device

    threads = []
    monkeypatch.setattr(torch, "set_num_threads", threads.append)
    monkeypatch.setenv("OMP_NUM_THREADS", "3")
    for sees_gpu, device in ((True, "cuda"), (False, "cpu")):
        monkeypatch.setattr(torch.cuda, "is_available", lambda sees_gpu=sees_gpu: sees_gpu)
        assert task_device() == device
    assert threads == [3, 3]
    assert all(kind.uses_gpu and not kind.by_default for kind in (Scvi, Scanvi, CellBlast))


@pytest.mark.slow
def test_scvi_takes_a_last_batch_of_one_cell_under_slurm_and_leaves_no_files(tmp_path, monkeypatch):
    pytest.importorskip("scvi")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("SLURM_NTASKS", "4")
    monkeypatch.setenv("SLURM_JOB_NAME", "grid")
    train, query = simulated_counts(129, seed=0), simulated_counts(128, seed=1)
    assert Scvi(epochs=1, dimensions=3).correct(train).shape == (129, 3)
    prediction = Scanvi(epochs=3, label_epochs=6).fit(train)(query)
    assert np.mean(prediction.labels == query.labels) > 0.9
    assert not list(tmp_path.iterdir())


def test_the_paper_preset_keeps_the_genes_of_highest_raw_variance_over_all_cells():
    train, query = simulated_counts(30, seed=0), simulated_counts(30, seed=1)
    values = sparse.vstack([train.matrix, query.matrix]).toarray()
    data, _ = Scanvi(**Scanvi.paper | {"raw_variance_genes": 40})._joined(train, query, np.zeros(60, int))
    assert np.array_equal(data.X.toarray(), values[:, np.sort(np.argsort(-values.var(axis=0))[:40])])
    assert data.obs["batch"].nunique() == 1
