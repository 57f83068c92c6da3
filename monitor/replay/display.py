"""A replay in the terminal: a progress bar while it runs, a summary when it ends."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import typer

from monitor.outputs.console import clock, percent
from monitor.replay.outcome import Outcome
from monitor.replay.plan import readable

_COLOURS = {"alarm": "red", "warning": "yellow", "fault": "magenta", "clear": "green"}


@contextmanager
def progress_bar(outcomes: list[Outcome]) -> Iterator[Callable[[], None]]:
    """Gives a function that brings the bar up to date. Only a terminal gets a bar."""
    if not sys.stderr.isatty():
        yield lambda: None
        return
    from rich.console import Console
    from rich.progress import Progress

    # Lines printed to the same terminal have to go above the bar; a pipe gets them untouched.
    console = Console(stderr=True, soft_wrap=True)
    with Progress(console=console, transient=True, redirect_stdout=sys.stdout.isatty()) as bar:
        task = bar.add_task("Replaying", total=len(outcomes))
        yield lambda: bar.update(task, completed=sum(outcome.progress for outcome in outcomes))


def summary_lines(outcomes: list[Outcome], elapsed_s: float, report: Path | None) -> Iterator[str]:
    headline_width = max(len(outcome.headline) for outcome in outcomes)
    facts = [
        f"{clock(outcome.duration_s)} long, peak {percent(outcome.peak_area)}"
        if outcome.frames
        else ""
        for outcome in outcomes
    ]
    facts_width = max(map(len, facts))
    for outcome, its_facts in zip(outcomes, facts, strict=True):
        job, colour = outcome.job, _COLOURS.get(outcome.verdict)
        headline = typer.style(outcome.headline.ljust(headline_width), fg=colour, bold=True)
        whose = "" if job.camera is None else f" (settings of {job.camera})"
        yield f"{headline}  {its_facts:{facts_width}}  {readable(job.path)}{whose}"
    read = [outcome for outcome in outcomes if not outcome.error]
    footage_s = sum(outcome.duration_s for outcome in read)
    alarmed = sum(outcome.verdict == "alarm" for outcome in outcomes)
    yield (
        f"Read {len(read)} of {len(outcomes)}, {alarmed} with an alarm: {clock(footage_s)} of "
        f"footage in {elapsed_s:.1f} s ({footage_s / elapsed_s:.0f}x real time)."
    )
    if report:
        yield f"Report: {readable(report)}"
