import sys

import pytest

import sevens


@pytest.mark.parametrize(
    ("extra", "make"),
    [
        ("pettingzoo", lambda: sevens.pettingzoo_env("luckless-seven")),
        ("open-spiel", lambda: sevens.open_spiel_game("luckless-seven")),
        ("torchrl", lambda: sevens.torchrl_env("sevens/LucklessSeven-v0", 2)),
    ],
)
def test_a_missing_extra_gives_the_install_command(extra, make, monkeypatch):
    monkeypatch.setitem(sys.modules, extra.replace("-", "_"), None)
    with pytest.raises(ImportError, match=rf'pip install "\.\[{extra}\]"'):
        make()


@pytest.mark.parametrize("missing", ["minari", "h5py"])
def test_collect_names_its_extra(missing, cli, monkeypatch):
    monkeypatch.setitem(sys.modules, missing, None)
    outcome = cli("collect", "random", "any-v0", "--game", "luckless-seven")
    assert outcome.status == 2
    assert 'pip install ".[minari]"' in outcome.err
