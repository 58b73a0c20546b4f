"""The engine's parts that stand in for plain arithmetic, and the sharing of rows among threads."""

import itertools
import threading

import gymnasium
import numba
import numpy as np
import pytest

import sevens
from sevens.authoring import draw_from
from sevens.core.decisions import sample_rows
from sevens.core.rules import engine_of
from sevens.engine import threads
from sevens.engine.helpers import call_with_helpers
from sevens.engine.internals import simd
from sevens.engine.jit import COMPILED, compiled
from sevens.games.luckless_seven import piles, value_sets
from sevens.games.luckless_seven.records import PILE_WIDTH

DECKS = np.dtype([("main", np.int8, PILE_WIDTH), ("side", np.int8, 3 * PILE_WIDTH)])
ROWS = np.dtype((np.record, [("narrow", "i1", 8), ("wide", "i2", 8), ("shares", "f4", 8)]))


def work_on_vectors(row, number, out):
    narrow, wide = simd.load(row.narrow), simd.load_from(row.wide, 0, 8)
    bits = simd.load_bits((number, -number, number << 20, 1 << 40, 0, 1, 2, 3), 4)
    simd.store(out[0], 1, (narrow + wide) * 3 - number)
    simd.store(out[1], 0, (number - wide) >> simd.counting(1, 8) & 5)
    simd.store(out[2], 0, narrow * simd.load(row.shares) + wide * 0.1)
    simd.store(out[3], 0, simd.greater(simd.lesser(narrow, wide), number))
    simd.store(out[4], 0, simd.running_sums(narrow) - (wide < narrow) * 2 + (wide >= number))
    simd.store(out[5], 0, bits == number >> 4)
    simd.store(out[6], 0, bits)
    simd.store(out[7], 0, simd.shares(wide, 7))
    out[8, 0], out[8, 1] = simd.sum_of(narrow), simd.sum_of(narrow <= number)


@pytest.mark.skipif(not COMPILED, reason="uncompiled, vectors are NumPy's own")
def test_vectors_work_as_numpy_does():
    jitted, rng, row = numba.njit(work_on_vectors), np.random.default_rng(0), np.zeros(1, ROWS)[0]
    for number in range(-130, 130, 3):
        row.narrow[:], row.wide[:] = rng.integers(-128, 128, (2, 8))
        row.shares[:] = rng.random(8)
        found, expected = np.zeros((2, 9, 9))
        jitted(row, number, found)
        work_on_vectors(row, number, expected)
        assert found.tolist() == expected.tolist()


@pytest.mark.skipif(not COMPILED, reason="uncompiled, vectors are NumPy's own")
def test_vectors_past_either_end_of_an_array_fail_a_bounds_check():
    @numba.njit(boundscheck=True)
    def fill(row, start):
        simd.store(row, start, simd.counting(1, 4))

    row = np.zeros(6, np.float32)
    fill(row, 2)
    for start in (3, -1):
        with pytest.raises(IndexError):
            fill(row, start)
    assert row.tolist() == [0, 0, 1, 2, 3, 4]


@pytest.mark.parametrize("most", [1, 4, 127])
@pytest.mark.parametrize("name", DECKS.names)
def test_each_card_of_a_deck_is_drawn_by_its_own_share_of_the_bits(name, most):
    rng, copies = np.random.default_rng(most), np.zeros(1, DECKS)[0][name]
    copies[:] = rng.integers(most + 1, size=len(copies))
    expected = np.repeat(np.arange(len(copies)), copies).tolist()
    cards = len(expected)
    middles = [(2 * position + 1) * 2**62 // cards for position in range(cards)]
    for draw in (piles.draw_from, compiled(piles.draw_from)):
        assert [draw(copies, cards, bits) for bits in middles] == expected
    assert [draw_from(copies, len(copies), cards, bits) for bits in middles] == expected
    for kind in expected:
        piles.take_from(copies, kind)
    assert not copies.any()


@pytest.mark.parametrize("values", [[0], [-10, 0, 10], [-10, -9, 0], [0, 1, 5], [-3, 0, 2, 3, 9]])
def test_sets_of_values_and_cards_hold_what_their_names_say(values):
    bits = sum(map(value_sets.only, values))

    def listed(cards):
        return [card for card in range(1, 21) if cards >> (card - 1) & 1]

    def making(lowest, highest):
        return [c for c in range(1, 21) if any(lowest <= c + v <= highest for v in values)]

    gains = [-400, *range(-13, 35), 400]
    for gain in gains:
        assert listed(value_sets.cards_making(bits, gain)) == making(gain, gain)
        assert listed(value_sets.cards_making_at_most(bits, gain)) == making(-1000, gain)
        assert value_sets.gaps_left(bits, gain, 4) == sum(
            1 << g for g in range(4) if gain - g in values
        )
    for low, high in itertools.product(gains, gains):
        assert listed(value_sets.cards_making_between(bits, low, high)) == making(low, high)
        assert value_sets.holds_between(bits, low, high) == any(low <= v <= high for v in values)


def test_kernels_compiled_for_an_ids_rules_play_the_same_games():
    env_id = "sevens/LucklessSevenDraft-v0"  # conformance's test of threads covers the default ids
    large, small = gymnasium.make_vec(env_id, 1024), gymnasium.make_vec(env_id, 200)
    engine, rng = engine_of(large.rules), np.random.default_rng(0)
    masks = large.reset(seed=0)[1]["action_mask"]
    small.reset(seed=0)
    for _ in range(60):
        actions = sample_rows(masks, rng.random(1024))
        (*ours, info), (*theirs, their_info) = large.step(actions), small.step(actions[:200])
        masks = info["action_mask"]
        pairs = zip([*ours, masks], [*theirs, their_info["action_mask"]], strict=True)
        assert all(np.array_equal(first[:200], second) for first, second in pairs)
    assert engine.loops_for(1024) is not engine.loops


def test_other_options_compile_nothing_of_their_own():
    engine = engine_of(sevens.Rules("luckless-seven", target=21))
    assert engine.loops_for(1024) is engine.loops


def count_claims(share, visits):
    start, stop = threads.claim(share)
    while start < stop:
        visits[share.home, start:stop] += 1
        start, stop = threads.claim(share)


@pytest.mark.parametrize("rows", [0, 1, 33, 97, 1000, 50_001])
@pytest.mark.parametrize("thread_count", [1, 2, 7])
def test_each_row_is_claimed_once(rows, thread_count):
    visits = np.zeros((thread_count, rows), int)
    threads.run_shared(count_claims, rows, thread_count, visits, min_rows=1)
    assert visits.sum(axis=0).tolist() == [1] * rows


def rest(first_argument):
    pass


def test_a_helper_that_waits_for_the_next_call_gives_up_in_the_end():
    threads.run_shared(count_claims, 500, 2, np.zeros((2, 500), int), min_rows=1)
    came_back = threading.Event()
    call_with_helpers(rest, (None,), [(came_back,)], threading.Event.set)  # which wakes nobody
    assert came_back.wait(60)


def test_a_busy_helper_is_not_waited_for_and_does_not_join_in_later():
    began, free = threading.Event(), threading.Event()

    def occupy(is_helper):
        if is_helper:
            began.set()
        (free if is_helper else began).wait(60)

    other = threading.Thread(target=call_with_helpers, args=(occupy, (False,), [(True,)], rest))
    other.start()
    assert began.wait(60)
    visits = np.zeros((2, 500), int)
    threads.run_shared(count_claims, 500, 2, visits, min_rows=1)
    callers = []
    call_with_helpers(callers.append, ("caller",), [("helper",)], rest)
    free.set()
    other.join()
    began.clear()
    call_with_helpers(occupy, (False,), [(True,)], rest)  # by now it has seen the earlier offers
    assert visits.sum(axis=1).tolist() == [500, 0]
    assert callers == ["caller"]


def test_a_helpers_error_reaches_the_caller():
    began = threading.Event()

    def work(is_helper):
        if is_helper:
            began.set()
            raise MemoryError("in the helper")
        began.wait(60)

    with pytest.raises(MemoryError, match="in the helper"):
        call_with_helpers(work, (False,), [(True,)], rest)
