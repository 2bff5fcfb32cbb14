from pydantic import PositiveInt

from scgrid.core.types import Cells, Cost, Matrix, Prediction, Shape
from scgrid.methods.classify._general import GeneralClassifier
from scgrid.methods.contract import GeneCount, Predictor
from scgrid.methods.gene_selection import GeneRanking
from scgrid.numerics.blocks import dense
from scgrid.numerics.neighbours import nearest, neighbour_graph
from scgrid.numerics.pca import fit_pca
from scgrid.numerics.statistics import one_hot


class NearestNeighbours(GeneralClassifier):
    """The vote of the k nearest training cells; a tie goes to the alphabetically first population."""

    implementation = "scgrid"
    paper = GeneralClassifier.paper | {"genes": "all", "gene_ranking": "dropout", "pcs": None}
    gives_probabilities = True

    k: PositiveInt = 9
    pcs: PositiveInt | None = 50
    genes: GeneCount = 2000
    gene_ranking: GeneRanking = "dispersion"

    def estimate(self, shape: Shape) -> Cost:
        reading = super().estimate(shape)
        search = shape.cells * shape.query_cells * (20 + (self.pcs or shape.values_per_cell)) / 2e10
        return Cost(reading.seconds + search, reading.memory_mb + 200)

    def fit(self, train: Cells) -> Predictor:
        populations, codes = train.coded_labels()
        pca = fit_pca(train.matrix, self.pcs) if self.pcs and self.pcs < len(train.genes) else None

        def features(cells: Cells) -> Matrix:
            return pca.project(cells.matrix) if pca else cells.matrix

        reference = features(train)

        def predict(query: Cells) -> Prediction:
            found = nearest(reference, self.k, features(query), dtype=reference.dtype).indices
            votes = dense(neighbour_graph(found, len(train)) @ one_hot(codes, len(populations)))
            return Prediction.from_scores(votes / found.shape[1], populations)

        return predict
