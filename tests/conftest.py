import json
import os
import subprocess
import sys
from dataclasses import dataclass

import pytest
from hypothesis import HealthCheck, settings

from monitor.cli import main

# The same examples on every run, and no failure for being slow on a busy machine.
settings.register_profile(
    "repeatable", derandomize=True, deadline=None, suppress_health_check=[HealthCheck.too_slow]
)
settings.load_profile("repeatable")


@dataclass
class Finished:
    status: int
    out: str
    err: str

    @property
    def events(self):
        return [json.loads(line) for line in self.out.splitlines()]


@pytest.fixture
def cli(capfd, monkeypatch):
    """Runs `smoke-monitor ARGUMENTS` in this process, which saves its start-up time."""

    def run(*arguments):
        with monkeypatch.context() as patch, pytest.raises(SystemExit) as ending:
            patch.setattr(sys, "argv", ["smoke-monitor", *map(str, arguments)])
            patch.setattr(os, "environ", os.environ.copy())
            main()
        return Finished(ending.value.code or 0, *capfd.readouterr())

    return run


@pytest.fixture
def program():
    """Runs `smoke-monitor ARGUMENTS` as a process of its own."""

    def run(*arguments, **options):
        command = [sys.executable, "-m", "monitor", *map(str, arguments)]
        done = subprocess.run(command, capture_output=True, encoding="utf-8", **options)
        return Finished(done.returncode, done.stdout, done.stderr)

    return run
