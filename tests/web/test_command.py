"""The flags of `sevens serve`."""

import socket
import sys

import pytest

from sevens_agents.loading import rules_of
from watching.positions import FIXTURES
from web.serving import LUCKLESS, Server


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        (["--agent", "expert"], "--agent takes NAME=SOURCE"),
        (["--agent", "<b>=web.rivals:First"], "--agent takes NAME=SOURCE"),
        (["--agent", "Champion=web.rivals:First"], "'Champion' is taken"),
        (["--agent=a=web.rivals:First", "--agent=A=web.rivals:First"], "'A' is taken"),
        (["--agent", "mine=nowhere"], "--agent mine: there is no agent, run folder or file"),
        (["--agent", "mine=expert"], "is offered already"),
        (["--limit", "table=5"], "Did you mean 'tables'?"),
        (["--limit", "tables=0"], "greater than or equal to 1"),
        (["--limit", "tables"], "--limit takes NAME=N"),
        (["--public-url", "cards.example.org"], "--public-url should be like"),
        (["--public-url", "https://example.org/cards"], "with no path"),
        (["--proxy", "anyone"], "--proxy takes an address"),
        (["--host", "x" * 70], "--host should be an address of this computer"),
    ],
)
def test_a_bad_flag_is_refused_before_anything_is_written(cli, tmp_path, flags, cause):
    outcome = cli("serve", "--port", 0, "--data", tmp_path / "data", *flags)
    assert (outcome.status, cause in outcome.err) == (2, True), outcome.err
    assert not (tmp_path / "data").exists()


def test_a_port_in_use(cli, tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        outcome = cli("serve", "--port", taken.getsockname()[1], "--data", tmp_path)
    assert outcome.status == 2
    assert "address already in use; choose another --port" in outcome.err


@pytest.mark.parametrize("inside", ["", "tables"])
def test_a_data_folder_that_cannot_be_made(cli, tmp_path, inside):
    (tmp_path / "file").write_text("mine")
    outcome = cli("serve", "--port", 0, "--data", tmp_path / "file" / inside)
    assert (outcome.status, "choose another --data" in outcome.err) == (2, True)
    assert (tmp_path / "file").read_text() == "mine"


def test_a_data_folder_that_another_server_holds(cli, server):
    outcome = cli("serve", "--port", 0, "--data", server.data)
    assert (outcome.status, "in use by another `sevens serve`" in outcome.err) == (2, True)


@pytest.mark.parametrize("missing", ["fastapi", "uvicorn", "websockets"])
def test_a_missing_extra_gives_the_install_command(cli, monkeypatch, missing):
    monkeypatch.setitem(sys.modules, missing, None)
    outcome = cli("serve")
    assert (outcome.status, 'pip install ".[web]"' in outcome.err) == (2, True)


def test_a_run_is_offered_under_its_name_for_the_rules_that_it_fits(tmp_path):
    run = FIXTURES / "run-v1"
    rules = rules_of(run)
    with Server(tmp_path, f"--agent=My run={run}") as server:
        seats = ["me"] + ["My run"] * (rules.seats - 1)
        heard = server.create(rules.name, seats, options=rules.to_dict()).play_out()
        assert heard[-1]["seats"][1]["agent"] == "My run"
        assert str(run) not in str(heard)
        other = {"game": LUCKLESS, "options": {"top_card": 7, "pool": ["+1"], "pool_copies": 20}}
        assert "My run" not in server.http.post("/api/variant", json=other).json()["agents"]
