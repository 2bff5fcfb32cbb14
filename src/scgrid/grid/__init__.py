"""Config to designs to plan to engines; measurement; MLflow tracking."""
