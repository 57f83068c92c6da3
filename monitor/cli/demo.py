"""`smoke-monitor demo`"""

import logging
import socket
import sys
from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from monitor.live.signals import listening

_log = logging.getLogger(__name__)


def demo(
    seconds: Annotated[
        float | None,
        typer.Option(
            min=0,
            help="Stop after this long. By default: at Ctrl-C on a terminal, else with the sample.",
        ),
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print events as JSON Lines.")] = False,
) -> None:
    """See the whole product on a bundled sample. Needs no camera and notifies nobody."""
    with listening(hangup_stops=True) as requests:
        from tempfile import TemporaryDirectory

        from monitor.demo import SMOKE_ONSET_S
        from monitor.live.logs import log_to_console
        from monitor.live.monitor import Monitor
        from monitor.live.service import running, serve
        from monitor.outputs.console import print_event
        from monitor.settings.loading import load_settings

        log_to_console()
        if seconds is None:
            seconds = float("inf") if sys.stdout.isatty() else _sample_seconds()
        with TemporaryDirectory(prefix="smoke-monitor-", ignore_cleanup_errors=True) as folder:
            path = _write_settings(Path(folder))
            monitor = Monitor(load_settings(path), path, partial(print_event, as_json=as_json))
            with running(monitor):
                _log.info(
                    "Open the page: the yard starts to smoke after %g s. %s",
                    SMOKE_ONSET_S,
                    "The sample repeats until you press Ctrl-C."
                    if seconds == float("inf")
                    else f"The demo ends in {seconds:.0f} s.",
                )
                serve(monitor, requests, seconds)


def _write_settings(folder: Path) -> Path:
    """A real file, so that zones and thresholds can be tried out on the page."""
    import shutil

    import yaml

    from monitor.demo import SAMPLE

    shutil.copyfile(SAMPLE, folder / SAMPLE.name)
    values = {"cameras": {"yard": {"source": SAMPLE.name}}, "web": {"port": _port()}}
    path = folder / "demo.yaml"
    path.write_text(yaml.safe_dump(values), encoding="utf-8")
    return path


def _port() -> int:
    """The usual port, or any free one if a real monitor has that."""
    from monitor.settings.web import WebSettings

    usual = WebSettings()
    try:
        with socket.create_server((usual.host, usual.port)):
            return usual.port
    except OSError:
        return 0


def _sample_seconds() -> float:
    import av

    from monitor.demo import SAMPLE

    with av.open(SAMPLE) as container:
        return (container.duration or 0) / av.time_base
