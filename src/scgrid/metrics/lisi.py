"""The local inverse Simpson index (Korsunsky et al. 2019), scaled as in scib-metrics 0.5.10."""

from dataclasses import dataclass

import numpy as np

from scgrid.core.types import Array
from scgrid.metrics.space import ABSENT, Space
from scgrid.numerics.jit import kernel


@dataclass(frozen=True)
class Composition:
    """Per cell, what its weighted neighbours are made of."""

    lisi: Array
    """The effective number of groups; 1 for a cell without neighbours."""
    own_share: Array
    """The share that is of the cell's own group."""
    repeat_chance: Array
    """The chance that two draws by weight give the same neighbour."""


@kernel("(i4[:, ::1], f4[:, ::1], i8[::1])")
def _compose(indices: Array, weights: Array, codes: Array) -> tuple[Array, Array, Array]:
    lisi, own_share, repeat_chance = np.ones(len(codes)), np.zeros(len(codes)), np.ones(len(codes))
    mass = np.zeros(codes.max() + 1)
    for cell in np.flatnonzero(codes != ABSENT):
        mass[:] = total = squares = 0.0
        for slot, other in enumerate(indices[cell]):
            if other != ABSENT and codes[other] != ABSENT:
                weight = np.float64(weights[cell, slot])
                mass[codes[other]] += weight
                total, squares = total + weight, squares + weight * weight
        if total > 0:
            lisi[cell] = total**2 / np.dot(mass, mass)
            own_share[cell], repeat_chance[cell] = mass[codes[cell]] / total, squares / total**2
    return lisi, own_share, repeat_chance


def composition(space: Space, codes: Array) -> Composition:
    """Cells coded `ABSENT` are no one's neighbours."""
    return Composition(*_compose(space.indices, space.weights, codes.astype(np.int64)))


def ilisi(space: Space, batches: Array) -> float:
    """0 if the median cell's neighbours are of one batch, 1 if they are of all batches equally."""
    return float((np.median(composition(space, batches).lisi) - 1) / batches.max())


def clisi(space: Space, types: Array) -> float:
    """1 if the median cell's neighbours are of one type, 0 if they are of all types equally."""
    return 1 - ilisi(space, types)


def same_type_share(space: Space, types: Array) -> float:
    """The mean share of neighbours of a cell's own type: 1 at best, and 0 at chance."""
    kept = types != ABSENT
    chance = same_group_chance(np.bincount(types[kept]))
    return float((composition(space, types).own_share[kept].mean() - chance) / (1 - chance))


def same_group_chance(sizes: Array) -> float:
    """The chance that two different cells are of one group."""
    return float((sizes * (sizes - 1.0)).sum() / (sizes.sum() * (sizes.sum() - 1.0)))
