"""What the general-purpose classifiers of Abdelaal et al. share."""

from scgrid.methods.contract import Classifier


class GeneralClassifier(Classifier):
    citation = "Pedregosa et al. 2011, JMLR 12:2825, as used by Abdelaal et al. 2019, Genome Biol 20:194"
    paper = {"normalisation": "log1p"}
    takes_corrected = ("matrix", "embedding")
