"""Long jobs for the page give way to detection, which needs the same interpreter lock."""

import time
from collections.abc import Iterable, Iterator
from typing import TypeVar

Item = TypeVar("Item")


def resting(items: Iterable[Item], rest_s: float, every: int = 1) -> Iterator[Item]:
    for count, item in enumerate(items, 1):
        yield item
        if count % every == 0:
            time.sleep(rest_s)
