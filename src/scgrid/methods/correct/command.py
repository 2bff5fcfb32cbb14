import numpy as np

from scgrid.core.types import Cells, Matrix
from scgrid.methods.contract import Corrector
from scgrid.methods.outside_program import OutsideProgram, read_answer


class CommandCorrector(OutsideProgram, Corrector):
    """Any outside program that writes an embedding, through a folder of files."""

    def correct(self, cells: Cells) -> Matrix:
        with self.exchange(cells=cells) as folder:
            return read_answer(folder / "embedding.csv", len(cells)).to_numpy().astype(np.float32)
