"""The `scgrid` program. Commands import what they need when they run, so that `--help` is quick."""

import sys
from importlib import import_module

import typer

from scgrid.core.discovery import public_modules
from scgrid.core.errors import InputError
from scgrid.core.redaction import redact

INPUT_ERROR = 2


def main() -> None:
    app = typer.Typer(
        help="Which cell-type classifier and which batch correction suit your single-cell data.",
        no_args_is_help=True,
        add_completion=False,
        rich_markup_mode=None,
        pretty_exceptions_enable=False,
    )
    for name, module in public_modules("scgrid.cli.commands").items():
        found = import_module(module)
        app.command(name, context_settings=getattr(found, "CONTEXT_SETTINGS", None))(found.command)
    try:
        app(prog_name="scgrid")
    except InputError as error:
        print(redact(f"Error: {error}"), file=sys.stderr)
        sys.exit(INPUT_ERROR)
    except OSError as error:
        print(redact(f"Error: {error}. Finished work is kept; the same command resumes."), file=sys.stderr)
        sys.exit(INPUT_ERROR)
