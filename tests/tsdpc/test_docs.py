import re
from pathlib import Path

PAGE = Path(__file__).parents[2] / "docs/tsdpc.md"


def block(language):
    (text,) = re.findall(rf"```{language}\n(.*?)```", PAGE.read_text("utf-8"), re.DOTALL)
    return text


def test_the_example_prints_what_the_page_says(capsys):
    exec(block("python"), {})
    assert capsys.readouterr().out == block("text")
