"""What every `Source` promises. Subclass it as Test..., with the two fixtures."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from itertools import islice

import numpy as np
import psutil
import pytest

from monitor.errors import SourceError
from tests.capture.media import SIZE, shows_card
from tests.servers.waiting import wait_until


def first_frames(source, count=4):
    with closing(source.frames()) as frames:
        return list(islice(frames, count))


def open_handles():
    process = psutil.Process()
    return process.num_fds() if psutil.POSIX else process.num_handles()


class SourceContract:
    @pytest.fixture
    def source(self):
        """A source that shows `media.card()` for at least four frames."""
        raise NotImplementedError

    @pytest.fixture
    def absent(self):
        """A source of the same kind, with nothing behind it."""
        raise NotImplementedError

    def test_pictures_are_upright_rgb_at_their_own_size(self, source):
        frames = first_frames(source)
        assert [frame.size for frame in frames] == [SIZE] * 4
        assert all(shows_card(frame.rgb(SIZE)) for frame in frames)

    @pytest.mark.parametrize("size", [(37, 21), (400, 300)])
    def test_any_size_comes_as_contiguous_bytes(self, source, size):
        picture = first_frames(source, 1)[0].rgb(size)
        assert (picture.shape, picture.dtype) == ((size[1], size[0], 3), np.uint8)
        assert picture.flags.c_contiguous
        assert shows_card(picture)

    def test_time_moves_forward(self, source):
        times = [frame.time_s for frame in first_frames(source)]
        assert times == sorted(times)
        assert times[-1] > times[0]

    def test_a_frame_outlives_its_source_and_suits_any_thread(self, source):
        frame = first_frames(source, 1)[0]
        with ThreadPoolExecutor(4) as pool:
            pictures = list(pool.map(frame.rgb, [(64, 48)] * 16))
        assert shows_card(pictures[0])
        assert all(np.array_equal(picture, pictures[0]) for picture in pictures)

    def test_it_starts_afresh_and_leaves_nothing_open(self, source):
        first_frames(source, 1)
        before = open_handles()
        for _ in range(3):
            assert len(first_frames(source, 1)) == 1
        wait_until(lambda: open_handles() <= before)

    def test_an_absent_source_says_so_in_one_line(self, absent):
        with pytest.raises(SourceError) as raised:
            first_frames(absent)
        assert len(str(raised.value).splitlines()) == 1
        assert "Errno" not in str(raised.value)
