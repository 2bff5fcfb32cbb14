"""The report as one self-contained HTML page, without scripts."""

import base64
import json
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain, groupby
from typing import Any

from jinja2 import Environment, PackageLoader

from scgrid.report.display import case_title, ranking_text, ranks_text
from scgrid.report.drawing import Drawn, Gallery
from scgrid.report.figures.case_view import CaseView
from scgrid.report.figures.classification import classification_figures
from scgrid.report.figures.experiment import experiment_figures
from scgrid.report.figures.figure import Figure
from scgrid.report.figures.integration import integration_figures
from scgrid.report.figures.ranking import ranking_figures
from scgrid.report.findings import Findings
from scgrid.report.manuscript import methods_paragraph

DETAILED_CASES = 3
"""Of each experiment, this many cases get figures of their own unless everything is asked for."""
FIGURE_BYTES = 6_000_000
"""Figures beyond this are linked and not embedded, so that the page can be mailed."""
MOST_FAILURES = 50


def render_page(findings: Findings, *, everything: bool) -> str:
    gallery = Gallery(findings.store.folder)
    numbered = groupby(enumerate(findings.plan.cases), lambda pair: pair[1].experiment)
    experiments = [_experiment(findings, name, [n for n, _ in cases], gallery, everything) for name, cases in numbered]
    gallery.drop_unused()
    room = FIGURE_BYTES

    def embedded(drawn: Drawn) -> str | None:
        nonlocal room
        if len(drawn.svg) > room:
            return None
        room -= len(drawn.svg)
        return base64.b64encode(drawn.svg).decode()

    templates = Environment(loader=PackageLoader(__package__), autoescape=True, trim_blocks=True, lstrip_blocks=True)
    return templates.get_template("report.html").render(
        experiments=experiments,
        embedded=embedded,
        counts=findings.counts,
        failures=_failures(findings),
        methods=_methods(findings),
        paragraph=methods_paragraph(findings),
    )


def _experiment(findings: Findings, name: str, cases: list[int], gallery: Gallery, everything: bool) -> dict[str, Any]:
    sections = []
    for position, case in enumerate(cases):
        title, is_detailed = case_title(findings.plan.cases[case]), everything or position < DETAILED_CASES
        figures = _case_figures(CaseView(findings, case), everything) if is_detailed else ()
        section = {
            "id": case,
            "title": title,
            "verdict": findings.verdicts[case],
            "ranking": ranking_text(findings, case),
            "notes": findings.notes(case),
            "is_detailed": is_detailed,
            "figures": [gallery.add(title, figure) for figure in figures],
        }
        sections.append(section)
    figures = (figure for figure in experiment_figures(findings, name, everything=everything) if len(figure.table))
    return {
        "name": name,
        "ranks": ranks_text(findings, name),
        "cases": sections,
        "figures": [gallery.add(name, figure) for figure in figures],
    }


def _case_figures(view: CaseView, everything: bool) -> Iterator[Figure]:
    if view.rows.empty:
        return
    is_classification = view.info.task == "classify"
    own = classification_figures(view, everything=everything) if is_classification else integration_figures(view)
    palette = {"palette": list(view.rows["method"])}
    for figure in chain(ranking_figures(view), own):
        yield replace(figure, options=figure.options | palette) if figure.chart == "series" else figure


def _failures(findings: Findings) -> list[dict[str, Any]]:
    groups = list(findings.outcomes.failures_by_reason().values())[:MOST_FAILURES]
    return [{"title": title, "record": record, "tasks": 1 + len(others)} for (title, record), *others in groups]


def _methods(findings: Findings) -> list[dict[str, Any]]:
    """Each method once, with every value that its settings took."""
    methods: dict[tuple[str, str], dict[str, Any]] = {}
    for entry in findings.plan.entries:
        method = methods.setdefault((entry.task, entry.method), entry.traits | {"name": entry.method, "settings": {}})
        for name, value in entry.settings.items():
            if name not in entry.axes and value is not None:
                method["settings"].setdefault(name, {})[value if isinstance(value, str) else json.dumps(value)] = None
    return sorted(methods.values(), key=lambda method: method["control"])
