import cv2
import numpy as np
import pytest

from monitor.capture.images import ImageFolder, decode_image, encode_jpeg, list_files, read_image
from monitor.capture.recordings import recordings_in
from monitor.errors import SourceError
from tests.capture.contract import SourceContract
from tests.capture.media import card, shows_card, write_image


class TestImageFolder(SourceContract):
    @pytest.fixture
    def source(self, tmp_path):
        for name in ("1.png", "2.JPG", "3.bmp", "4.webp"):
            write_image(tmp_path / name, card())
        return ImageFolder(tmp_path, interval_s=1)

    @pytest.fixture
    def absent(self, tmp_path):
        return ImageFolder(tmp_path / "absent", interval_s=1)


def touch(folder, *names):
    for name in names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).touch()


def test_order_is_natural_and_other_files_are_left_out(tmp_path):
    ordered = ["img1.jpeg", "IMG2.JPG", "Img9.Png", "img010.jpg", "img11.jpg", "кадр 3.png"]
    touch(tmp_path, *ordered, "._img1.jpeg", "Thumbs.db", "notes.txt")
    assert [path.name for path in list_files(tmp_path)] == ordered


@pytest.mark.parametrize(("orientation", "turns"), [(3, 2), (6, 1), (8, 3)])
def test_exif_rotation_is_applied(tmp_path, orientation, turns):
    picture = read_image(write_image(tmp_path / "фото 1.jpg", np.rot90(card(), turns), orientation))
    assert picture.shape == card().shape
    assert shows_card(picture)


def test_grey_deep_and_transparent_images_become_rgb():
    deep = card()[..., ::-1].astype(np.uint16) * 257
    for stored in (deep, cv2.cvtColor(card(), cv2.COLOR_RGB2BGRA)):
        assert np.array_equal(decode_image(cv2.imencode(".png", stored)[1].tobytes()), card())
    assert decode_image(cv2.imencode(".png", card()[..., 0])[1].tobytes()).shape == card().shape


def test_jpeg_keeps_the_channels_in_order():
    assert shows_card(decode_image(encode_jpeg(card())))


def test_only_sampled_images_are_read_and_a_bad_one_is_skipped(tmp_path):
    for index in range(0, 8, 2):
        write_image(tmp_path / f"{index}.png", card())
    touch(tmp_path, *(f"{index}.png" for index in range(1, 9, 2)), "8.png")
    folder = ImageFolder(tmp_path, interval_s=0.1, fps=5)
    assert [frame.time_s for frame in folder.frames()] == pytest.approx([0, 0.2, 0.4, 0.6])
    assert folder.notes[0] == "9 images, taken as 0.1 s apart"
    assert folder.notes[1].startswith("skipped 1 of them") and "8.png" in folder.notes[1]


def test_a_folder_with_no_readable_image_is_an_error(tmp_path):
    with pytest.raises(SourceError, match="no images"):
        next(ImageFolder(tmp_path, 1).frames())
    (tmp_path / "1.jpg").write_text("not a picture")
    with pytest.raises(SourceError, match=r"1\.jpg: not an image"):
        next(ImageFolder(tmp_path, 1).frames())


def test_a_recorders_tree_of_folders_is_searched(tmp_path):
    touch(tmp_path, "day10/a.MP4", "day10/a.jpg", "day9/stills/1.jpg", "day9/stills/2.jpg")
    assert recordings_in(tmp_path) == [tmp_path / "day9/stills", tmp_path / "day10/a.MP4"]


def test_files_beside_a_subfolder_do_not_hide_it(tmp_path):
    touch(tmp_path, "a.mp4", "logo.png", "day/b.mp4", "day/c/1.jpg", "day/c/2.jpg")
    touch(tmp_path, "day/c/small/1.jpg", "day/c/small/2.jpg", "day/c/small/d.avi")
    found = [path.relative_to(tmp_path).as_posix() for path in recordings_in(tmp_path)]
    assert found == ["a.mp4", "day/b.mp4", "day/c", "day/c/small/d.avi"]
