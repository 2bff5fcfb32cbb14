"""What the classifier controls share."""

from scgrid.methods.contract import Classifier


class LabelControl(Classifier):
    """Answers from the training labels alone."""

    implementation = "scgrid"
    control = True
    reads_values = False
    by_default = False
