from scgrid.methods.classify.lda import Lda


class LdaRejection(Lda):
    """Linear discriminant analysis that rejects below a probability."""

    threshold: float | None = 0.7
