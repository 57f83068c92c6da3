"""Scores as text for people and as JSON for programs."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict
from typing import Any

from monitor.evaluation.scoring import ClipScore, breakdown
from monitor.outputs.console import clock, percent
from monitor.replay.plan import readable


def verdict(score: ClipScore) -> str:
    facts = []
    if score.missed:
        facts.append(f"MISSED (peak {percent(score.peak_area)})")
    elif score.clip.truth == "smoke":
        facts.append(f"found after {score.delay_s:.1f} s")
    if score.false_alarms:
        facts.append("FALSE ALARM at " + ", ".join(clock(e.time_s) for e in score.false_alarms))
    if score.fault:
        facts.append(f"FAULT: {score.fault}")
    return "; ".join(facts) or "quiet"


def clip_line(score: ClipScore) -> str:
    return f"{readable(score.clip.file.name):36} {score.clip.truth:6} {verdict(score)}"


def totals_table(scores: Sequence[ClipScore]) -> Iterator[str]:
    row = "{:26} {:>5} {:>7} {:>13} {:>12} {:>14} {:>9} {:>9}".format
    yield row(
        "",
        "clips",
        "found",
        "median delay",
        "false alarms",
        "clips with any",
        "per clip",
        "per hour",
    )
    for name, totals in breakdown(scores).items():
        smoky, noisy = totals.found + totals.missed, totals.clips_with_false_alarms
        delay = "never" if totals.median_delay_s is None else f"{totals.median_delay_s:.1f} s"
        yield row(
            name,
            totals.clips,
            f"{totals.found}/{smoky}" if smoky else "-",
            delay if smoky else "-",
            totals.false_alarms,
            f"{noisy} ({noisy / totals.clips:.0%})",
            f"{totals.false_alarms_per_clip:.2f}",
            f"{totals.false_alarms_per_hour:.1f}",
        )


def clips_json(scores: Sequence[ClipScore]) -> dict[str, Any]:
    return {
        "totals": {name: asdict(totals) for name, totals in breakdown(scores).items()},
        "clips": [
            {
                "file": readable(score.clip.file),
                "truth": score.clip.truth,
                "missed": score.missed,
                "delay_s": round(score.delay_s, 3) if score.delay_s < float("inf") else None,
                "fault": score.fault,
                "peak_area": score.peak_area,
                "false_alarms": [event.to_dict() for event in score.false_alarms],
            }
            for score in scores
        ],
    }
