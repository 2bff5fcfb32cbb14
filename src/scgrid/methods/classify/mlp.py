from pydantic import PositiveInt
from sklearn.neural_network import MLPClassifier

from scgrid.core.types import Cells, Cost, Shape
from scgrid.methods.classify._general import GeneralClassifier
from scgrid.methods.contract import GeneCount, Predictor
from scgrid.methods.estimator import fit_estimator
from scgrid.methods.gene_selection import GeneRanking


class Perceptron(GeneralClassifier):
    """A neural network with one hidden layer, trained with Adam until its loss stops falling."""

    citation = "Pedregosa et al. 2011, JMLR 12:2825"
    implementation = "library"
    gives_probabilities = True

    units: PositiveInt = 100
    epochs: PositiveInt = 200
    genes: GeneCount = 2000
    gene_ranking: GeneRanking = "dispersion"

    def estimate(self, shape: Shape) -> Cost:
        return Cost(1e-8 * shape.stored_values * self.units, 20e-6 * shape.genes * self.units + 100)

    def fit(self, train: Cells) -> Predictor:
        return fit_estimator(MLPClassifier((self.units,), max_iter=self.epochs, random_state=self.seed), train)
