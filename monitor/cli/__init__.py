"""The command line. Each command is the function of its name in the module of its name.

Those modules import the rest of the program inside their function, so that `--help` is instant.
"""

import io
import os
import sys
from importlib import import_module
from typing import Annotated

import typer

from monitor.errors import UserError

COMMANDS = [
    *["demo", "init", "discover", "check", "run", "events"],
    *["replay", "segment", "evaluate", "calibrate"],
]
# Libraries read these once, as they load.
_LIBRARY_ENVIRONMENT = {
    # Threads go across cameras and files; pools inside the libraries only fight over the cores.
    "OPENBLAS_NUM_THREADS": "1",
    "OPENCV_FOR_THREADS_NUM": "1",
    "OPENCV_IO_MAX_IMAGE_PIXELS": "128000000",
    "OPENCV_LOG_LEVEL": "SILENT",
    # Without this a USB camera can take minutes to open on Windows.
    "OPENCV_VIDEOIO_MSMF_ENABLE_HW_TRANSFORMS": "0",
}

app = typer.Typer(
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    # Rich tracebacks can show local variables, and with them passwords.
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
for _name in COMMANDS:
    app.command(_name)(getattr(import_module(f"{__name__}.{_name}"), _name))


def _print_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        typer.echo(f"smoke-monitor {version('smoke-monitor')}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool,
        typer.Option("--version", callback=_print_version, is_eager=True, help="Show the version."),
    ] = False,
) -> None:
    """Watch cameras and recordings for smoke. Start with: smoke-monitor demo"""


def main() -> None:
    for name, value in _LIBRARY_ENVIRONMENT.items():
        os.environ.setdefault(name, value)
    if isinstance(sys.stdout, io.TextIOWrapper):
        # A name that the terminal cannot show must not stop the line about it.
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        app(prog_name="smoke-monitor")
    except UserError as error:
        typer.echo(f"error: {error}", err=True)
        sys.exit(1)
