import pytest

from monitor.errors import UserError
from monitor.evaluation.clip_list import read_clip_list

CLEAN = "file,truth,tags,onset_s,box\na.mp4,smoke,night rain,2.5,0 0.1 0.5 1\nb.mp4,clear,,,\n"


def read(tmp_path, text):
    (tmp_path / "clips.csv").write_bytes(text.encode())
    return read_clip_list(tmp_path / "clips.csv")


def test_reads_labels_and_finds_files_beside_the_list_or_in_its_folder(tmp_path):
    (tmp_path / "clips").mkdir()
    (tmp_path / "clips" / "b.mp4").touch()
    a, b = read(tmp_path, CLEAN)
    assert (a.file, b.file) == (tmp_path / "a.mp4", tmp_path / "clips" / "b.mp4")
    assert (a.tags, a.onset_s, a.box) == (("night", "rain"), 2.5, (0, 0.1, 0.5, 1))


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace(",", ";"),
        CLEAN.replace(",", ", ").replace("smoke", "Smoke").replace("truth", "Truth"),
        "\n" + CLEAN + ",,,,\n\n",
    ],
)
def test_lists_as_spreadsheets_save_them(tmp_path, text):
    assert read(tmp_path, text) == read(tmp_path, CLEAN)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "must name the columns"),
        ("file,truth\n", "lists no clips"),
        ("file,truth\na.mp4,smoke\n", "line 2: a smoke clip needs onset_s"),
        ("file,truth\na.mp4,fire\n", "line 2: truth: .*not fire"),
        (CLEAN.replace("0 0.1 0.5 1", "10 20 300 200"), "line 2: box must be four fractions"),
        (CLEAN.replace("2.5", "2,5"), "line 2: more values than columns"),
    ],
)
def test_a_bad_list_names_its_line_and_cause(tmp_path, text, message):
    with pytest.raises(UserError, match=message):
        read(tmp_path, text)
