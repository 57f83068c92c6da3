import numpy as np
import pytest

import tsdpc
from monitor.detection.stills import StillResult
from monitor.outputs.explain import explain_clusters, explain_smoke
from tests.tsdpc.scenes import scene


def changed_panels(one, other):
    rows = np.array_split((one != other).any(axis=2), 2)
    panels = [panel for row in rows for panel in np.array_split(row, 3, axis=1)]
    return [number for number, panel in enumerate(panels, start=1) if panel.mean() > 0.002]


def test_each_part_of_the_result_shows_in_its_own_panels():
    image, objects = scene(0)
    regions, blank = tsdpc.segment(image), np.zeros(objects.shape, np.float32)

    def sheet(mask=blank > 0, evidence=blank, regions=regions):
        return explain_smoke(image, StillResult(mask, image, evidence, regions))

    assert changed_panels(sheet(), sheet(mask=objects > 0)) == [6]
    assert changed_panels(sheet(), sheet(evidence=blank + 0.7)) == [5]
    assert changed_panels(sheet(), sheet(regions=tsdpc.segment(image, n_centers=20))) == [3, 4]
    assert changed_panels(sheet(), sheet(regions=tsdpc.segment(image, 60))) == [1, 2, 3, 4]


@pytest.mark.parametrize("shape", [(1, 1), (1, 3000), (3000, 1), (50, 50)])
def test_flat_and_thin_images_still_get_a_sheet(shape):
    image = np.full((*shape, 3), (12, 200, 99), np.uint8)
    sheet = explain_clusters(image, tsdpc.segment(image), np.zeros(shape, np.uint8))
    assert (sheet == image[0, 0]).all(axis=2).any()
