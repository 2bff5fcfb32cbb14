"""What the classifier controls share."""

from scgrid.methods.contract import Classifier


class LabelControl(Classifier):
    """Answers from the training labels alone, so the grid reads no expression for it."""

    implementation = "scgrid"
    control = True
    by_default = False
