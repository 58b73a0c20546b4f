"""The examples in the docs run, and the pages name all that they should."""

import inspect
import pkgutil
import re
from pathlib import Path

import pytest

import sevens
import sevens_agents
from sevens.games import BUILT_IN
from sevens.gym.env import SevensEnv
from sevens.gym.vector_env import SevensVectorEnv

DOCS = Path(__file__).parents[2] / "docs"
GAME_PAGES = [game for game in BUILT_IN if (DOCS / f"{game}.md").exists()]


def read(page):
    return (DOCS / f"{page}.md").read_text(encoding="utf-8")


@pytest.mark.parametrize("page", ["environments", "own-agent", "files", *GAME_PAGES])
def test_the_code_blocks_run_and_print_what_the_page_shows(page, capsys, tmp_path, monkeypatch):
    if page == "own-agent":
        pytest.importorskip("onnxruntime")
    monkeypatch.chdir(tmp_path)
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
    headings = {tuple(re.findall("^## .*", read(game), re.MULTILINE)) for game in GAME_PAGES}
    assert len(headings) == 1


def public_names():
    page = read("reference")
    return [pkgutil.resolve_name(name) for name in re.findall(r"^::: (\S+)", page, re.MULTILINE)]


def test_the_reference_has_every_exported_class_and_function():
    modules = sevens, sevens.authoring, sevens.testing, sevens_agents
    exported = [getattr(module, name) for module in modules for name in module.__all__]
    ours = [each for each in exported if getattr(each, "__module__", "").startswith("sevens")]
    assert [each for each in ours if each not in public_names()] == []


def test_every_public_function_describes_its_arguments():
    functions = []
    for each in public_names():
        members = [each] if inspect.isfunction(each) else map(vars(each).get, dir(each))
        functions += [f for f in members if inspect.isfunction(f) and f.__name__[0] != "_"]
    functions = [f for f in functions if f.__module__.startswith("sevens")]
    inherited = {"reset", "step", "render", "close", "close_extras", "set_wrapper_attr"}
    missing = [
        f"{function.__qualname__}({name})"
        for function in functions
        for name in inspect.signature(function).parameters
        if not (function.__name__ in inherited and function.__module__.startswith("sevens.gym"))
        if not function.__doc__
        or (name not in ("self", "cls") and f"{name}:" not in function.__doc__)
    ]
    assert not missing, missing
