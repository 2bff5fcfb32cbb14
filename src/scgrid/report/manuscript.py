"""The methods paragraph: what ran, with versions, seeds and citations."""

from importlib.metadata import version

from scgrid.grid.plan import Entry
from scgrid.report.findings import Findings

_ORIGINS = {"library": "the authors' library", "scgrid": "scgrid's implementation", "user": "supplied by the user"}
_SCORING = {
    "classify": "Classifiers were ranked by the macro-averaged F1 score of their predictions pooled over the test "
    "splits, with rejected cells counted as misses; the median F1 score follows Abdelaal et al. 2019 (Genome Biol "
    "20:194) and leaves them out. 95% intervals are from a jackknife.",
    "integrate": "Batch corrections were ranked, where cell types were known, by 0.6 x biological conservation + 0.4 x "
    "batch mixing within cell types, with 95% intervals from subsamples of cells. Entropies follow Chazarra-Gil et al. "
    "2021 (Nucleic Acids Res 49:e42).",
}
_PLUMBING = {"filelock", "pyarrow", "pydantic", "xxhash", "zarr", "yaml", "psutil", "joblib", "threadpoolctl"}


def _described(entry: Entry) -> str:
    details = filter(None, (entry.traits["citation"], _ORIGINS[entry.traits["implementation"]]))
    return f"{entry.method} ({'; '.join(details)})"


def methods_paragraph(findings: Findings) -> str:
    finished = [summary for summary in findings.summaries if summary.status == "done"]
    entries = [summary.entry for summary in finished if not summary.entry.traits["control"]]
    if not entries:
        return ""
    described = dict.fromkeys(map(_described, entries))
    datasets = dict.fromkeys(entry.dataset for entry in entries)
    versions = {name: number for summary in finished for name, number in summary.overall.versions.items()}
    libraries = [f"{name} {n}" for name, n in sorted(versions.items()) if name not in _PLUMBING and n[0].isdigit()]
    seeds = sorted({entry.settings["seed"] for entry in entries})
    testing = dict.fromkeys(note for case in findings.plan.cases for note in case.notes if note.startswith("Tested on"))
    sentences = [
        f"Methods were compared with scgrid {version('scgrid')} on {', '.join(datasets)}.",
        f"They were {', '.join(described)}.",
        f"Input normalisation: {', '.join(sorted({entry.settings['normalisation'] for entry in entries}))}.",
        *dict.fromkeys(note.partition(". ")[0].rstrip(".") + "." for note in testing),
        *(_SCORING[task] for task in dict.fromkeys(entry.task for entry in entries)),
        f"Random seed{'s' * (len(seeds) > 1)}: {', '.join(map(str, seeds))}. Libraries: {', '.join(libraries)}.",
    ]
    return " ".join(sentences)
