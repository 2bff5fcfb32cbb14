from collections import Counter

import numpy as np
from pydantic import PositiveInt

from scgrid.core.errors import Skip
from scgrid.core.types import Array, Cells, Cost, Shape
from scgrid.methods.markers.classifier import DE_DEVIATION, Caller, Calls, MarkerClassifier, Signature, flattened
from scgrid.methods.markers.names import Naming
from scgrid.numerics.quantiles import quantile_normalised
from scgrid.numerics.statistics import one_hot

STABLE_ITERATIONS, STABLE_SHARE = 10, 0.99
LARGEST_LOG_RATIO = np.log(1e200)


class Scina(MarkerClassifier):
    """SCINA: a mixture in which each marker is high in its own type and low in all other cells."""

    citation = "Zhang et al. 2019, Genes 10:531"
    deviations = (
        DE_DEVIATION,
        "A type that has no usable marker is never called; the original stops.",
        "It labels all test cells; the study's wrapper first removes those of types that it has no markers for.",
    )

    remove_overlap: bool = True
    """Leave out genes that are listed under more than one type."""
    iterations: PositiveInt = 100

    def estimate(self, shape: Shape) -> Cost:
        values = shape.query_cells * shape.populations * self.top_markers
        return Cost(5e-8 * shape.stored_values + 2e-7 * values, 16e-6 * shape.stored_values + 32e-6 * values)

    def learn(self, train: Cells, signatures: dict[str, Signature], naming: Naming) -> Caller:
        listed = [
            (name, column, sign)
            for name, signature in flattened(signatures, naming).items()
            for sign, columns in ((1, signature.high), (-1, signature.low))
            for column in columns
        ]
        uses = Counter(marker[1:] for marker in listed)
        listed = [marker for marker in listed if uses[marker[1:]] == 1 or not self.remove_overlap]
        if not listed:
            raise Skip("no type has a marker of its own")
        names, columns, signs = map(np.array, zip(*listed, strict=True))

        def call(query: Cells) -> Calls:
            values = quantile_normalised(query.matrix, columns, np.log1p) * signs
            varying = np.ptp(values, axis=0) > 0
            if not varying.any():
                raise Skip("no marker varies among the test cells")
            types, owners = np.unique(names[varying], return_inverse=True)
            posteriors = _fit_mixture(values[:, varying], owners, self.iterations)
            return Calls(types.tolist(), posteriors.argmax(axis=1), posteriors.max(axis=1), _states(posteriors) == 0)

        return call


def _states(posteriors: Array) -> Array:
    """0 for a cell of none of the types, else its type's position from 1."""
    return np.column_stack([1 - posteriors.sum(axis=1), posteriors]).argmax(axis=1)


def _fit_mixture(values: Array, owners: Array, iterations: int) -> Array:
    """Cells x types posteriors. `owners` gives each marker's type."""
    cells, types = len(values), owners.max() + 1
    values = values - values.mean(axis=0)
    membership = one_hot(owners, types).toarray()
    low, high = np.quantile(values, [0.3, 0.7], axis=0)
    squares = np.einsum("ij,ij->j", values, values)
    variances = squares / (cells - 1)
    smallest_variance = variances.min() / 100
    priors = np.full(types, 1 / (types + 1))
    # Every cell starts with a full history of having no type.
    states, unchanged = np.zeros(cells, int), np.full(cells, STABLE_ITERATIONS)
    for _ in range(iterations):
        slopes = membership * ((high - low) / variances)[:, None]
        log_ratios = values @ slopes - (high + low) / 2 @ slopes
        odds = priors * np.exp(np.clip(log_ratios, -LARGEST_LOG_RATIO, LARGEST_LOG_RATIO))
        posteriors = odds / (max(1 - priors.sum(), 0) + odds.sum(axis=1, keepdims=True))
        priors = posteriors.mean(axis=0)
        inside = np.clip(cells * priors[owners], 1e-300, cells * (1 - 1e-15))
        # The values are centred, so what the type's cells have above the mean, the others have below it.
        excess = np.maximum((values.T @ posteriors)[np.arange(len(owners)), owners], 0)
        high, low = excess / inside, -excess / (cells - inside)
        variances = np.maximum((squares - excess * (high - low)) / cells, smallest_variance)
        previous, states = states, _states(posteriors)
        unchanged = np.where(states == previous, unchanged + 1, 1)
        if np.mean(unchanged >= STABLE_ITERATIONS) >= STABLE_SHARE:
            break
    return posteriors
