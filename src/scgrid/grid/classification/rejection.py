"""Rejection after the fit, so that a change of rule refits nothing."""

import pandas as pd

from scgrid.core.errors import Skip


def rejections(cells: pd.DataFrame, threshold: float | None, novelty: float | None) -> pd.DataFrame:
    """A column of flags for each reason: a small `novelty_p`, the method's own `rejected`, a low `confidence`."""
    reasons = {} if novelty is None else {"novel": cells["novelty_p"] <= novelty}
    reasons["unassigned"] = cells["rejected"]
    if threshold is not None:
        if cells["confidence"].isna().all() and not cells["rejected"].all():
            raise Skip("the method gives no confidence to compare with the threshold")
        reasons["low confidence"] = cells["confidence"] < threshold
    return pd.DataFrame(reasons)
