"""The examples in the docs run, and the pages name all that they should."""

import inspect
import re
from pathlib import Path

import pytest

import sevens
from sevens.games import BUILT_IN
from sevens.gym.env import SevensEnv
from sevens.gym.vector_env import SevensVectorEnv

DOCS = Path(__file__).parents[2] / "docs"


def read(page):
    return (DOCS / f"{page}.md").read_text(encoding="utf-8")


@pytest.mark.parametrize("page", ["environments", *BUILT_IN])
def test_the_code_blocks_run_and_print_what_the_page_shows(page, capsys):
    blocks = re.findall(r"```python\n(.*?)```\n(?:\n```text\n(.*?)```)?", read(page), re.DOTALL)
    assert blocks
    names = {}
    for code, shown in blocks:
        exec(code, names)
        assert capsys.readouterr().out == shown


@pytest.mark.parametrize("maker", [SevensEnv, SevensVectorEnv, sevens.new_batch])
def test_every_argument_is_described(maker):
    parameters = inspect.signature(maker).parameters.values()
    keywords = [each.name for each in parameters if each.kind == each.KEYWORD_ONLY]
    assert keywords
    assert [name for name in keywords if f"| `{name}` |" not in read("environments")] == []


def test_the_game_pages_share_one_template():
    headings = {tuple(re.findall("^## .*", read(game), re.MULTILINE)) for game in BUILT_IN}
    assert len(headings) == 1
