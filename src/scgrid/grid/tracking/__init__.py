"""The MLflow mirror of the result store."""
