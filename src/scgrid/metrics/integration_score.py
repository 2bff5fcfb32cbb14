"""The score that ranks correctors: 0.6 x biology + 0.4 x mixing, and its spread over halves of the cells."""

from dataclasses import dataclass

import numpy as np

from scgrid.core.types import Array
from scgrid.metrics.agreement import agreement
from scgrid.metrics.communities import FIRST_RESOLUTION, matched_leiden
from scgrid.metrics.lisi import same_type_share
from scgrid.metrics.mixing import crosstab, mixable, mixing_by_type
from scgrid.metrics.space import ABSENT, Space
from scgrid.numerics.neighbour_search import EXACT_CELLS
from scgrid.numerics.sampling import group_rows

BIOLOGY_WEIGHT = 0.6
LEIDEN_NEIGHBOURS = 15
REPLICATES, REPLICATE_FRACTION = 10, 0.5


@dataclass(frozen=True)
class Score:
    metrics: dict[str, float]
    """`integration_score` and its parts. Those about mixing are missing if no type can be judged."""
    by_type: Array
    """Types x 2: relative iLISI and kBET acceptance; NaN for a type that cannot be judged."""
    resolution: float


class Scorer:
    """Needs two types or more. The score is from 0 to 1, and higher is better."""

    def __init__(self, space: Space, types: Array, batches: Array, *, exact_cells: int = EXACT_CELLS) -> None:
        self._space, self._types, self._batches = space, types, batches
        self._within = space.within(types, exact_cells=exact_cells)
        self._sample_rows, self._sample = space.sample(types, exact_cells)
        self._mixable = mixable(crosstab(types, batches))
        self._members = [rows for rows, judged in zip(group_rows(types), self._mixable, strict=True) if judged]

    def whole(self) -> Score:
        return self._score(np.ones(len(self._types), bool), resolution=FIRST_RESOLUTION, tries=8, seed=0)

    def replicates(self, whole: Score) -> list[float]:
        """The score of random halves, the same for every method, each with its own neighbours and clusters."""
        scores = []
        for replicate in range(REPLICATES):
            ranks = np.random.default_rng([replicate, 1]).permutation(len(self._types))
            kept = ranks < REPLICATE_FRACTION * len(ranks)
            half = self._score(kept, resolution=whole.resolution, tries=3, seed=replicate + 1)
            scores.append(half.metrics.get("integration_score", np.nan))
        return scores

    def _score(self, kept: Array, *, resolution: float, tries: int, seed: int) -> Score:
        clustered = kept[self._sample_rows]
        types = self._types[self._sample_rows][clustered]
        graph = self._sample.graph(self._sample.local(LEIDEN_NEIGHBOURS), clustered)
        clusters, resolution = matched_leiden(graph, np.bincount(types), resolution=resolution, tries=tries, seed=seed)
        found = agreement(types, clusters)
        share = same_type_share(self._space, np.where(kept, self._types, ABSENT))
        metrics = {"leiden_nmi": found.nmi, "leiden_ari": found.ari, "same_type_share": share}
        metrics["biology"] = float(np.mean(np.maximum(list(metrics.values()), 0)))
        by_type = np.full((len(self._mixable), 2), np.nan)
        by_type[self._mixable] = mixing_by_type(self._within, np.where(kept, self._batches, ABSENT), self._members)
        if not np.isnan(by_type).all():
            lisi, kbet = np.nanmean(by_type, axis=0)
            mixing = (lisi + kbet) / 2
            total = BIOLOGY_WEIGHT * metrics["biology"] + (1 - BIOLOGY_WEIGHT) * mixing
            metrics |= {"ilisi_within_types": lisi, "kbet_within_types": kbet, "mixing": mixing}
            metrics["integration_score"] = total
        return Score(metrics, by_type, resolution)
