"""Rejection after the fit, so that a change of rule refits nothing."""

import pandas as pd

from scgrid.core.errors import Skip


def rejected_cells(cells: pd.DataFrame, threshold: float | None, novelty: float | None) -> pd.Series:
    """Those that the method `rejected` itself, with a low `confidence`, or with a small `novelty_p`."""
    rejected = cells["rejected"]
    if threshold is not None:
        if cells["confidence"].isna().all() and not rejected.all():
            raise Skip("the method gives no confidence to compare with the threshold")
        rejected = rejected | (cells["confidence"] < threshold)
    return rejected if novelty is None else rejected | (cells["novelty_p"] <= novelty)
