import numpy as np
import pytest

import tsdpc


def test_measures_of_a_known_confusion():
    predicted = [1, 1, 1, 1, 0, 0, 0, 0, 0, 0]
    truth = [255, 255, 255, 0, 255, 255, 0, 0, 0, 0]
    assert tsdpc.measures(predicted, truth)._asdict() == pytest.approx(
        {
            "accuracy": 0.7,
            "precision": 3 / 4,
            "recall": 3 / 5,
            "f1": 2 / 3,
            "miou": (3 / 6 + 4 / 7) / 2,
            "voe": 0.5,
        }
    )


@pytest.mark.parametrize("mask", [[0, 0], [1, 1], [0, 1]])
def test_equal_masks_are_perfect(mask):
    assert tsdpc.measures(mask, mask) == (1, 1, 1, 1, 1, 0)


@pytest.mark.parametrize(("predicted", "truth"), [([0, 0], [0, 1]), ([0, 1], [0, 0])])
def test_one_empty_mask_scores_nothing_on_smoke(predicted, truth):
    assert tsdpc.measures(predicted, truth) == (0.5, 0, 0, 0, 0.25, 1)


def test_masks_must_match_in_shape():
    with pytest.raises(ValueError, match=r"\(2, 1\) and \(2, 2\)"):
        tsdpc.measures(np.ones((2, 1)), np.ones((2, 2)))
