"""The checks that every method's output passes before it is stored."""

import numpy as np
import pandas as pd
from scipy import sparse

from scgrid.core.errors import listing
from scgrid.core.types import Cells, Matrix, OutputKind, Prediction
from scgrid.numerics.blocks import row_blocks


class BadOutput(Exception):
    """A method returned something that cannot be scored."""


def checked_prediction(prediction: Prediction, train: Cells, query: Cells) -> Prediction:
    """The prediction with every field as an array of the query's length."""
    cells = len(query)
    labels = np.asarray(prediction.labels, dtype=object)
    rejected = np.zeros(cells, bool) if prediction.rejected is None else np.asarray(prediction.rejected, bool)
    confidence = None if prediction.confidence is None else np.asarray(prediction.confidence, np.float64)
    for name, values in (("labels", labels), ("rejected", rejected), ("confidence", confidence)):
        if values is not None and values.shape != (cells,):
            raise BadOutput(f"`{name}` has the shape {values.shape} for a query of {cells} cells")
    if confidence is not None and not np.isfinite(confidence[~rejected]).all():
        raise BadOutput("some confidences are NaN or infinite")
    if prediction.covered is None and (strangers := set(labels[~rejected]) - set(train.coded_labels()[0])):
        raise BadOutput(f"predicted labels that no training cell has: {listing(strangers)}")
    return Prediction(labels, confidence, rejected, prediction.covered)


def checked_correction(output: Matrix, cells: Cells, kind: OutputKind) -> Matrix:
    """The output as a float32 CSR or NumPy array."""
    if isinstance(output, pd.DataFrame) and kind == "matrix" and list(output.columns) != list(cells.genes):
        raise BadOutput("the matrix's genes are not the input's, in the input's order")
    if isinstance(output, pd.DataFrame) and not output.index.equals(pd.RangeIndex(len(output))):
        raise BadOutput("the rows are not in the input's order")
    is_sparse = kind == "graph" or (kind == "matrix" and sparse.issparse(output))
    output = sparse.csr_array(output, dtype=np.float32) if is_sparse else np.asarray(output, np.float32)
    width = {"matrix": len(cells.genes), "graph": len(cells)}.get(kind)
    if output.ndim != 2 or output.shape != (len(cells), width or output.shape[1] or 1):
        raise BadOutput(f"the {kind} has the shape {output.shape}, not ({len(cells)}, {width or 'dimensions'})")
    if is_sparse and kind == "matrix":
        output.sum_duplicates()  # variances and lengths square each stored value
    if not all(np.isfinite(block.data if is_sparse else block).all() for _, block in row_blocks(output)):
        raise BadOutput(f"the {kind} holds NaN or infinite values")
    return output
