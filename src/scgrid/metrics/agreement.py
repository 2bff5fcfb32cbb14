"""How far a clustering agrees with the cell types."""

from dataclasses import dataclass

import numpy as np
from scipy.special import entr

from scgrid.core.types import Array


@dataclass(frozen=True)
class Agreement:
    ari: float
    """Hubert and Arabie's adjusted Rand index: 1 at best, 0 at chance."""
    nmi: float
    """Mutual information over the mean of the two entropies: from 0 to 1, higher is better."""
    vi: float
    """Meilă's variation of information, in bits: 0 at best."""


def agreement(types: Array, clusters: Array) -> Agreement:
    """Both are codes from 0. All three measures come from one count of the pairs of codes."""
    joint = np.unique(types.astype(np.int64) * (clusters.max() + 1) + clusters, return_counts=True)[1]
    counts = np.bincount(types), np.bincount(clusters), joint
    first, second, both = (entr(sizes / len(types)).sum() / np.log(2) for sizes in counts)
    in_type, in_cluster, in_both = ((sizes * (sizes - 1.0)).sum() for sizes in counts)
    expected = in_type * in_cluster / max(len(types) * (len(types) - 1), 1)
    room = (in_type + in_cluster) / 2 - expected
    return Agreement(
        ari=(in_both - expected) / room if room else 1.0,
        nmi=max(0.0, 2 - 2 * both / (first + second)) if first + second else 1.0,
        vi=max(0.0, 2 * both - first - second),
    )
