"""How the driver starts the MLflow writer and speaks to it: a line of JSON, a line for each ended task, and an end."""

WRITER = "scgrid.grid.tracking.writer"
FINISH, STOP = "finish", "stop"
VARIABLES = {
    # MLflow's own retries would take minutes, and a repeated request can create a run twice.
    "MLFLOW_HTTP_REQUEST_MAX_RETRIES": "0",
    "MLFLOW_HTTP_REQUEST_TIMEOUT": "20",
    "OPENBLAS_NUM_THREADS": "1",
}
