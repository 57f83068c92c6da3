"""Whether a picture is fit to see smoke in."""

from dataclasses import dataclass

from monitor.arrays import Picture


@dataclass(frozen=True)
class PictureVerdict:
    # This frame shows too little to call it clear.
    obscured: bool = False
    # Set once the trouble has lasted long enough to tell somebody: the cause, in plain words.
    fault: str | None = None
    # Dense smoke would look the same (covered, defocused), so the fault yields to an alarm.
    could_be_smoke: bool = False


class PictureCheck:
    def update(self, picture: Picture, time_s: float) -> PictureVerdict:
        return PictureVerdict(obscured=bool(picture[::8, ::8].std() < 2))
