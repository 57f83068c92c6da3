"""`smoke-monitor check`: try the settings before trusting them."""

from pathlib import Path
from typing import Annotated

import typer


def check(
    config: Annotated[Path, typer.Argument(metavar="CONFIG.yaml")],
    send: Annotated[
        bool,
        typer.Option("--send", help="Send each destination a test message. This runs commands."),
    ] = False,
) -> None:
    """Validate the settings, and try each camera and output. Exits 1 if any fails."""
    from monitor.outputs.checks import run_checks
    from monitor.redaction import keep_secret
    from monitor.settings.loading import load_settings

    settings = load_settings(config)
    keep_secret(settings)
    colours = {"ok": "green", "note": "yellow", "FAILED": "red"}
    typer.echo(f"{typer.style('ok    ', fg='green', bold=True)}  settings: {config}")
    failed = False
    for outcome in run_checks(settings, send=send):
        verdict = typer.style(f"{outcome.verdict:6}", fg=colours[outcome.verdict], bold=True)
        typer.echo(f"{verdict}  {outcome.subject}: {outcome.detail}")
        failed |= outcome.verdict == "FAILED"
    raise typer.Exit(int(failed))
