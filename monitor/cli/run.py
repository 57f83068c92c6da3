"""`smoke-monitor run`"""

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from monitor.live.signals import listening
from monitor.settings import SETTINGS_SUFFIXES

if TYPE_CHECKING:
    from monitor.settings.root import Settings


def run(
    target: Annotated[
        str,
        typer.Argument(
            metavar="CONFIG.yaml|SOURCE",
            help="A settings file, or one camera: a URL, a USB camera's number or a recording.",
        ),
    ],
    as_json: Annotated[bool, typer.Option("--json", help="Print events as JSON Lines.")] = False,
) -> None:
    """Watch live cameras until Ctrl-C."""
    with listening() as requests:
        from monitor.live.logs import log_to_console
        from monitor.live.monitor import Monitor, load_live_settings
        from monitor.live.service import running, serve
        from monitor.outputs.console import print_event

        log_to_console()
        is_file = "://" not in target and target.lower().endswith(SETTINGS_SUFFIXES)
        path = Path(target) if is_file else None
        settings = load_live_settings(path) if path else _one_camera(target)
        monitor = Monitor(settings, path, partial(print_event, as_json=as_json))
        with running(monitor):
            serve(monitor, requests)


def _one_camera(source: str) -> "Settings":
    from monitor.capture.cameras import grab_frame
    from monitor.settings.loading import settings_from
    from monitor.settings.source import kind_of

    is_recording = kind_of(source) == "recording"
    is_there = is_recording and Path(source).exists()
    name = Path(source).resolve().stem[:100] if is_there else "camera"
    # Apart from a settings file's store, whose alarms and waiting messages it would end.
    storage = {"path": "recordings/trial"}
    settings = settings_from({"cameras": {name: {"source": source}}, "storage": storage}, "SOURCE")
    if is_recording:
        # A camera may come up later. A file that is no video will not.
        grab_frame(settings.cameras[name])
    return settings
