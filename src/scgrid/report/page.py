"""The report as one self-contained HTML page."""

from jinja2 import Environment, PackageLoader

from scgrid.report.display import case_title, ranking_text
from scgrid.report.findings import Findings


def render_page(findings: Findings) -> str:
    cases = [
        {"title": case_title(case), "ranking": ranking_text(findings, index), "notes": findings.notes(index)}
        for index, case in enumerate(findings.plan.cases)
    ]
    template = Environment(loader=PackageLoader(__package__), autoescape=True).get_template("report.html")
    return template.render(cases=cases, counts=findings.counts, failures=findings.outcomes.failures())
