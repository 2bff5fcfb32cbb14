"""Training Garnett: the markers pick example cells, and an elastic net learns from those."""

from collections import deque
from dataclasses import dataclass

import numpy as np

from scgrid.core.errors import Skip
from scgrid.core.types import Array, Matrix
from scgrid.methods.folds import inner_folds
from scgrid.methods.markers.classifier import Signature
from scgrid.methods.markers.definition import Parents, children, family
from scgrid.methods.markers.garnett_clusters import communities
from scgrid.methods.markers.garnett_model import OUTGROUP, GarnettModel, NodeModel, median_detected, scaled_to
from scgrid.numerics.blocks import dense
from scgrid.numerics.grouped_net import grouped_net_path
from scgrid.numerics.statistics import moments, row_sums

FEWEST_EXAMPLES = 8
DESCENT_RATIO = 1.1
"""Cells that pass this looser ratio for a type train its subtypes."""
MARKER_PENALTY, LASSO_SHARE, FOLDS = 1e-5, 0.3, 3
LAMBDAS = np.r_[1e5, 5e4, 10_000:0:-200, 100:0:-20, 10:0:-2, 1:0.1:-0.2, 0.1, 0.05, 0.01, 0.005, 0.001, 5e-4, 1e-4]


@dataclass(frozen=True)
class Training:
    counts: Matrix
    """Of cells that have any."""
    signatures: dict[str, Signature]
    parents: Parents
    most_examples: int
    outgroup: int
    as_in_r: bool
    """Repeat the indexing slips of the R code, which decide much of its result."""
    random: np.random.Generator

    def model(self) -> GarnettModel:
        total = float(np.exp(np.log(row_sums(self.counts)).mean()))
        values = scaled_to(self.counts, total)
        rarity = _rarity(values)
        nodes: dict[str | None, NodeModel] = {}
        waiting: deque[tuple[str | None, Array]] = deque([(None, np.arange(values.shape[0]))])
        while waiting:
            node, rows = waiting.popleft()
            types = children(self.parents, node)
            examples = self.examples(types, values, rarity)[rows]
            if fitted := self._fit_node(types, values, *self._sample(values, rows, examples, len(types))):
                nodes[node] = fitted
                choice = fitted.choose(values, DESCENT_RATIO)
                for code, name in enumerate(fitted.types):
                    if children(self.parents, name):
                        waiting.append((name, np.flatnonzero(choice.accepted & (choice.codes == code))))
        if None not in nodes:
            raise Skip(f"the markers single out fewer than {FEWEST_EXAMPLES} training cells for every type")
        return GarnettModel(nodes, total / median_detected(self.counts))

    def examples(self, types: list[str], values: Matrix, rarity: Array) -> Array:
        """Each cell's position among the sibling types if their markers single out one, else the number of types."""
        scores = {name: score for name in types if (score := self._score(name, values, rarity)) is not None}
        above = self._above_quantile(np.array([*scores.values()]).reshape(-1, values.shape[0]), 0.75)
        only = dict(zip(scores, above & (above.sum(axis=0) == 1), strict=True))
        codes = np.full(values.shape[0], len(types))
        for code, name in enumerate(types):
            signature = self.signatures[name]
            by_bounds_alone = bool(signature.bounds) and not (signature.high or signature.low)
            fits = np.full(len(codes), True if by_bounds_alone else only.get(name, False))
            for column, low, high in signature.bounds:
                counts = dense(self.counts[:, [column]])[:, 0]
                fits &= (counts > low) & (counts < high)
            codes[fits] = code
        return codes

    def _score(self, name: str, values: Matrix, rarity: Array) -> Array | None:
        """The summed TF-IDF of the markers of a type and its subtypes, above their background."""

        def with_background(listed: list[int]) -> tuple[Array, Array]:
            columns = [column for column in sorted(set(listed)) if rarity[column]]
            weighted = dense(values[:, columns]) * rarity[columns]
            return weighted, 0.25 * np.quantile(weighted, 0.95, axis=0)

        high, floor = with_background([c for kin in family(self.parents, name) for c in self.signatures[kin].high])
        low, ceiling = with_background(self.signatures[name].low)
        return (high * (high >= floor)).sum(axis=1) * (low <= ceiling).all(axis=1) if high.size else None

    def _above_quantile(self, by_type: Array, share: float) -> Array:
        cutoffs = np.quantile(by_type, share, axis=1)
        return by_type > (np.resize(cutoffs, by_type.shape) if self.as_in_r else cutoffs[:, None])

    def _sample(self, values: Matrix, rows: Array, examples: Array, types: int) -> tuple[Array, Array]:
        """The rows to train on, and their classes. The outgroup is the last."""
        groups = [self.random.permutation(rows[examples == code]) for code in range(types + 1)]
        if self.as_in_r:  # its `sample` reads a single row as a range, and so loses that example
            groups = [group if len(group) > 1 else group[:0] for group in groups]
        groups = [*(group[: self.most_examples] for group in groups[:-1]), self._spread_out(values, groups[-1])]
        return np.concatenate(groups), np.repeat(np.arange(types + 1), [len(group) for group in groups])

    def _spread_out(self, values: Matrix, shuffled: Array) -> Array:
        """Cells drawn evenly from the clusters of a sample, and at random where those run out."""
        if len(shuffled) <= self.outgroup:
            return shuffled
        clusters = communities(values[shuffled[: 10 * self.outgroup]], int(self.random.integers(2**31)))
        each = self.outgroup // (clusters.max() + 1)
        even = np.concatenate([np.flatnonzero(clusters == cluster)[:each] for cluster in np.unique(clusters)])
        others = self.random.choice(np.delete(shuffled, even), self.outgroup - len(even), replace=False)
        return np.append(shuffled[even], others)

    def _fit_node(self, types: list[str], values: Matrix, rows: Array, classes: Array) -> NodeModel | None:
        kept = np.flatnonzero(np.bincount(classes) >= FEWEST_EXAMPLES)
        if len(kept) < 2:
            return None
        informative = ~self._high_everywhere(values[rows[classes < len(types)]], classes[classes < len(types)])
        used = np.isin(classes, kept)
        sample, codes = values[rows[used]], np.searchsorted(kept, classes[used])
        groups = moments(sample, codes)
        columns = np.flatnonzero(informative & (groups.detected > 0.05 * groups.sizes).any(axis=0))
        if not len(columns):
            return None
        markers = [column for name in types for column in self.signatures[name].columns]
        factors = np.where(np.isin(columns, markers), MARKER_PENALTY, 1)
        weights = self._class_weights([*types, OUTGROUP], classes, kept)[codes]
        coefficients, intercepts = self._cross_validated(sample[:, columns], codes, weights, factors / factors.mean())
        chosen = coefficients.any(axis=1)
        names = [types[code] for code in kept if code < len(types)]
        return NodeModel(names, columns[chosen], coefficients[chosen], intercepts)

    def _class_weights(self, names: list[str], classes: Array, kept: Array) -> Array:
        """Each kept class weighs the same. R looks weights up by position, in a list that has dropped classes too."""
        sizes = np.bincount(classes)
        if not self.as_in_r:
            return 1 / sizes[kept]
        alphabetical = sorted(np.flatnonzero(sizes), key=lambda code: names[code].casefold())
        looked_up = dict(zip([code for code in alphabetical if code in kept], alphabetical, strict=False))
        return 1 / sizes[[looked_up[code] for code in kept]]

    def _high_everywhere(self, examples: Matrix, classes: Array) -> Array:
        """The genes that are among the highest tenth by TF-IDF in the greatest number of types."""
        rarity = _rarity(examples)
        means = moments(examples, np.unique(classes, return_inverse=True)[1]).means * rarity
        types = np.zeros(len(rarity))
        types[rarity > 0] = self._above_quantile(means[:, rarity > 0], 0.9).sum(axis=0)
        return (types == types.max()) & (types > 0)

    def _cross_validated(self, sample: Matrix, codes: Array, weights: Array, factors: Array) -> tuple[Array, Array]:
        """The fit at the strongest penalty that has the fewest errors on held-out examples."""
        penalties = np.outer(LAMBDAS, factors)
        folds = inner_folds(codes, FOLDS, self.random)
        errors = np.zeros(len(LAMBDAS))
        for fold in range(FOLDS):
            used, held_out = np.flatnonzero(folds != fold), np.flatnonzero(folds == fold)
            path = grouped_net_path(
                sample[used], codes[used], weights[used], penalties=penalties, lasso_share=LASSO_SHARE
            )
            tested = sample[held_out]
            for position, (coefficients, intercepts) in enumerate(path):
                wrong = (tested @ coefficients + intercepts).argmax(axis=1) != codes[held_out]
                errors[position] += weights[held_out] @ wrong
        penalties = penalties[: errors.round(10).argmin() + 1]
        return deque(grouped_net_path(sample, codes, weights, penalties=penalties, lasso_share=LASSO_SHARE), 1).pop()


def _rarity(values: Matrix) -> Array:
    """Inverse document frequencies; 0 for a gene without counts. With equal totals, values stand for shares."""
    sums = moments(values).sums[0]
    return np.log1p(np.divide(values.shape[0], sums, out=np.zeros(len(sums)), where=sums > 0))
