"""The task that trains a classifier on a corrector's output and labels a query in it."""

from scgrid.grid.classification.classify import write_predictions
from scgrid.grid.classification.corrected_input import OutputForm, from_corrected, rows_in
from scgrid.grid.execution.context import TaskContext
from scgrid.methods.contract import Classifier
from scgrid.storage.selection import Selection


def run(context: TaskContext, method: Classifier, train: str, query: str, corrected: str, form: OutputForm) -> None:
    (record,) = context.inputs
    with context.meter.loading():
        whole, *parts = (Selection.load(context.store, key) for key in (corrected, train, query))
        output = context.read_matrix(record, "output")
        genes = context.store.output_table(record, "genes")["gene"].to_numpy(object)
    with context.meter.phase("prepare"):
        known, unknown = from_corrected(method, output, genes, [(rows_in(whole, part), part) for part in parts], form)
        del output
    write_predictions(context, method, known, unknown)
