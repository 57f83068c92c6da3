"""The bundled sample: a yard that starts to smoke. `python -m monitor.demo.generate` remakes it."""

from pathlib import Path

SAMPLE = Path(__file__).with_name("yard.mp4")
SMOKE_ONSET_S = 5.0
