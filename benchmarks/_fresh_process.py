"""Measuring a call in a process of its own, whose peak memory is then the call's. Linux only."""

from concurrent.futures import ProcessPoolExecutor
from importlib import import_module
from multiprocessing import get_context

from benchmarks._measure import cpu_timed, peak_of
from scgrid.core.types import Shape
from scgrid.grid.method_input import with_selected_genes
from scgrid.methods.checks import checked_correction


def measure_corrector(method, load, *arguments):
    """CPU seconds and peak memory on `load(*arguments)`, interpreter and input included, beside the estimate."""
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        return pool.submit(_measure, method, load, arguments).result()


def _measure(method, load, arguments):
    for library in method.libraries:
        import_module(library)
    (cells,) = with_selected_genes(method, load(*arguments))
    output, seconds = cpu_timed(method.correct, cells)
    checked_correction(output, cells, method.output)
    peak_mb = peak_of("self")
    names, codes = cells.coded_batches()
    sizes = {name: int((codes == code).sum()) for code, name in enumerate(names)}
    cost = method.estimate(Shape(len(cells), len(cells.genes), cells.matrix.nnz / len(cells), 0, sizes))
    return {
        "CPU s": seconds,
        "peak GB": peak_mb / 1024,
        "estimated s": cost.seconds,
        "estimated GB beyond the input": cost.memory_mb / 1024,
    }
