import copy
import os
import pickle
import random
import runpy
import shutil
import subprocess
import sys

import gymnasium
import numpy as np
import pytest
from PIL import Image

import sevens
from sevens.rendering import draw
from sevens.rendering.canvas import Box, card_grid
from watching.positions import (
    FIXTURES,
    HALF,
    LUCKLESS,
    VARIANTS,
    after,
    new_game,
    positions,
    spread,
)

IDS = ["sevens/LucklessSevenDraft-v0", "sevens/SevenAndAHalf-v0"]
SHAPE = (640, 960, 3)


def first_legal(info):
    return int(info["action_mask"].argmax())


@pytest.mark.parametrize("variant", VARIANTS)
def test_hidden_cards_change_no_pixel_of_a_seats_picture(variant):
    rng, telling = np.random.default_rng(0), 0
    for turn, state in enumerate(spread(positions(new_game(variant), 1), 5)):
        seat = turn % 2
        twin, picture = state.resample(seat, rng), draw(state, seat)
        assert picture.shape == SHAPE
        assert np.array_equal(picture, draw(twin, seat))
        if not telling and twin.render() != state.render():
            assert not np.array_equal(draw(state), draw(twin))
            telling += 1
    assert telling or variant == "no-hands"


@pytest.mark.parametrize(
    ("name", "moves", "options"),
    [
        (LUCKLESS, "hand {}", {}),
        (LUCKLESS, "offer {}", {"deck": "draft"}),
        (LUCKLESS, "pick {}", {"deck": "build"}),
    ],
)
def test_a_seat_sees_its_own_side_cards_and_the_other_does_not(name, moves, options):
    first, second = (after(name, moves.format(card), **options) for card in ("+3", "-3"))
    assert not np.array_equal(draw(first, 0), draw(second, 0))
    assert np.array_equal(draw(first, 1), draw(second, 1))


def test_not_even_the_dealer_sees_the_dealers_cards():
    deals = (f"card 1, card 2, card 3, card {value}" for value in (4, 5))
    first, second = (after(HALF, deal, seats=2) for deal in deals)
    assert all(np.array_equal(draw(first, seat), draw(second, seat)) for seat in range(2))
    assert not np.array_equal(draw(first), draw(second))


def test_side_cards_differ_in_black_and_white():
    def marks(card):
        picture = draw(after(LUCKLESS, f"hand {card}", hand_size=1), 0)
        return picture.min(axis=2) > 200  # every colour becomes black, and white stays

    cards = [marks(card) for card in ("+3", "-3", "+-3", "1&3")]
    for place, card in enumerate(cards):
        assert all((card != other).sum() > 100 for other in cards[:place])


@pytest.mark.parametrize("count", [1, 2, 9, 12, 20, 100])
def test_a_grid_keeps_its_cards_apart_and_in_its_area(count):
    area = Box(10, 20, 418, 290)
    boxes = card_grid(area, count, 96)
    assert len(boxes) == count
    outer = area.inset(-1e-6)
    for place, box in enumerate(boxes):
        assert outer.x <= box.x < box.right <= outer.right
        assert outer.y <= box.y < box.bottom <= outer.bottom
        assert all(box.x > other.right or box.y > other.bottom for other in boxes[:place])


def test_the_last_card_of_the_largest_table_shows():
    options = {"table_size": 20, "target": 200, "hand_size": 0, "copies": 40, "max_rounds": 1}
    opening = "card 1, stand, " + "card 1, end, " * 18
    # The same total, so only the cards themselves can differ.
    first, second = (
        after(LUCKLESS, f"{opening} card {a}, end, card {b}", **options) for a, b in ("12", "21")
    )
    assert not np.array_equal(draw(first), draw(second))


def test_every_card_of_the_longest_hand_shows_among_eight_seats():
    options = {"seats": 8, "chips": 100_000, "pack": {0.5: 1000, 1: 1000}}
    opening = "card 0.5, " * 16 + "keep, bet 35"
    pictures = set()
    for place in range(12):
        hits = "".join(f", hit, card {1 if n == place else 0.5}" for n in range(12))
        pictures.add(draw(after(HALF, opening + hits, **options), 0).tobytes())
    assert len(pictures) == 12


def test_scale_names_and_bad_arguments():
    state = sevens.new_game(LUCKLESS)
    assert draw(state, scale=2).shape == (1280, 1920, 3)
    odd = draw(state, 0, names=["\x1b[2J\n" * 500, "名前"])
    assert not np.array_equal(odd, draw(state, 0))
    for arguments, cause in [
        ({"seat": 2}, "seat should be"),
        ({"scale": 0}, "scale should be"),
        ({"names": ["one"]}, "2 names"),
    ]:
        with pytest.raises(sevens.SevensError, match=cause):
            draw(state, **arguments)


@pytest.mark.parametrize("env_id", IDS)
@pytest.mark.parametrize("reveal", [False, True])
def test_an_env_draws_its_game_and_rendering_changes_nothing(env_id, reveal):
    env = gymnasium.make(env_id, render_mode="rgb_array", reveal=reveal, opponent="random")
    blind = gymnasium.make(env_id, opponent="random")
    _, info = env.reset(seed=3)
    blind.reset(seed=3)
    streams = pickle.dumps((random.getstate(), np.random.get_state(), env.np_random))  # noqa: NPY002
    for _ in range(2):
        frame, inner = env.render(), env.unwrapped
        assert frame.dtype == np.uint8
        assert np.array_equal(frame, draw(inner.game_state(), None if reveal else inner.seat))
        action = first_legal(info)
        observation, *_, info = env.step(action)
        assert np.array_equal(observation, blind.step(action)[0])
    assert streams == pickle.dumps((random.getstate(), np.random.get_state(), env.np_random))  # noqa: NPY002
    assert np.array_equal(pickle.loads(pickle.dumps(env)).render(), env.render())


@pytest.mark.parametrize("env_id", IDS)
def test_a_vector_env_draws_each_game(env_id):
    envs = gymnasium.make_vec(env_id, num_envs=2, render_mode="rgb_array", log_moves=True)
    envs.reset(seed=0)
    for row, frame in zip(range(2), envs.render(), strict=True):
        assert np.array_equal(frame, draw(envs.game_state(row), envs.seats[row]))


def test_record_video_writes_a_frame_for_each_step(tmp_path):
    moviepy = pytest.importorskip("moviepy")
    env = gymnasium.make("sevens/SevenAndAHalf-v0", render_mode="rgb_array", max_duels=2, seat=1)
    env = gymnasium.wrappers.RecordVideo(env, str(tmp_path / "videos"), lambda episode: True)
    _, info = env.reset(seed=0)
    first, steps, over = env.unwrapped.render(), 0, False
    while not over:
        _, _, over, _, info = env.step(first_legal(info))
        steps += 1
    env.close()
    (video,) = (tmp_path / "videos").glob("*.mp4")
    with moviepy.VideoFileClip(str(video)) as clip:
        assert round(clip.duration * clip.fps) == steps + 1
        assert np.abs(clip.get_frame(0) - first.astype(int)).mean() < 5


def test_human_mode_without_a_screen_says_so_once_and_prints_the_table(capsys):
    import matplotlib

    matplotlib.use("agg")
    env = gymnasium.make(IDS[1], render_mode="human")
    env.reset(seed=0)
    assert env.render() is env.render() is None
    out, err = capsys.readouterr()
    assert err.count("no window can open") == 1
    assert env.unwrapped.game_state().render(env.unwrapped.seat) in out
    copy.deepcopy(env).close()


ON_SCREEN = """
import pickle, gymnasium, numpy as np, sevens
from matplotlib import pyplot
from PIL import ImageGrab
from sevens.rendering import draw

env = gymnasium.make("sevens/SevenAndAHalf-v0", render_mode="human").unwrapped
env.reset(seed=0)
env.render()
first = draw(env.game_state(), env.seat)
env.step(int(env.action_masks().argmax()))
env.render()
pickle.dumps(env)
canvas = pyplot.gcf().canvas
canvas.start_event_loop(0.3)
widget = canvas.get_tk_widget()
x, y = widget.winfo_rootx(), widget.winfo_rooty()
screen = ImageGrab.grab((x, y, x + widget.winfo_width(), y + widget.winfo_height()))
screen = np.asarray(screen.convert("RGB").resize((960, 640)), int)
second = draw(env.game_state(), env.seat)
now, earlier = (np.abs(screen - frame).mean() for frame in (second, first))
assert now < min(earlier, 4), (now, earlier)
pyplot.close("all")  # as the user does with the mouse
env.render()
assert not pyplot.get_fignums()
env.close()
env.render()
assert pyplot.get_fignums()
env.close()
assert not pyplot.get_fignums()
"""


@pytest.mark.skipif(not shutil.which("xvfb-run"), reason="needs Xvfb")
def test_human_mode_puts_the_picture_on_a_screen():
    pytest.importorskip("tkinter")
    command = ["xvfb-run", "-a", "-s", "-screen 0 1280x1024x24", sys.executable, "-c", ON_SCREEN]
    environment = os.environ | {"MPLBACKEND": "TkAgg"}
    run = subprocess.run(command, env=environment, capture_output=True, text=True, timeout=300)
    assert run.returncode == 0, run.stderr


def test_the_pictures_in_the_docs_are_those_that_their_script_draws(tmp_path):
    images = FIXTURES.parents[1] / "docs" / "images"
    runpy.run_path(shutil.copy(images / "draw.py", tmp_path), run_name="__main__")
    for name in (LUCKLESS, HALF, "sette-e-mezzo"):
        kept, drawn = (np.asarray(Image.open(f / f"{name}.png"), int) for f in (images, tmp_path))
        assert np.abs(kept - drawn).mean() < 1  # font libraries differ a little
