"""The engine's parts that stand in for plain arithmetic, and the sharing of rows among threads."""

import itertools
import threading

import gymnasium
import numba
import numpy as np
import pytest

import sevens
from sevens.engine import instructions, threads
from sevens.engine.helpers import call_with_helpers
from sevens.engine.jit import FOR_SPEED
from sevens.engine.records import LANES, record
from sevens.games.luckless_seven import value_sets
from sevens.rules import engine_of
from sevens.turns import sample_rows

DECKS = record(narrow=(np.int8, LANES), wide=(np.int16, 8))


@numba.njit
def kinds_in_order(deck, narrow, wide):
    for position in range(len(narrow)):
        narrow[position] = instructions.kind_at(deck.narrow, position)
    for position in range(len(wide)):
        wide[position] = instructions.kind_at(deck.wide, position)


@numba.njit
def sum_where(deck, chosen):
    return instructions.sum_where(deck.narrow, chosen)


@pytest.mark.parametrize("most", [1, 4, 127])
def test_vector_instructions_count_as_numpy_does(most):
    rng, deck = np.random.default_rng(most), np.zeros(1, DECKS)[0]
    for trial in range(30):
        deck.narrow[:] = rng.integers(most + 1, size=LANES) if trial else most
        deck.wide[:] = 32 * deck.narrow[:8].astype(int)
        expected = [np.repeat(np.arange(len(part)), part) for part in (deck.narrow, deck.wide)]
        found = [np.empty_like(kinds) for kinds in expected]
        kinds_in_order(deck, *found)
        assert all(map(np.array_equal, found, expected))
        for chosen in (0, -1, *rng.integers(-(2**62), 2**62, 10).tolist()):
            lanes = [chosen >> lane & 1 == 1 for lane in range(LANES)]
            assert sum_where(deck, chosen) == deck.narrow[lanes].sum()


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
    for low, high in itertools.product(gains, gains):
        assert listed(value_sets.cards_making_between(bits, low, high)) == making(low, high)
        assert value_sets.holds_between(bits, low, high) == any(low <= v <= high for v in values)


@pytest.mark.skipif(not FOR_SPEED, reason="no kernels are compiled for fixed rules")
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
    assert engine.fastest_loops is not engine.loops


def test_other_options_compile_nothing_of_their_own():
    engine = engine_of(sevens.Rules("luckless-seven", target=21))
    assert engine.fastest_loops is engine.loops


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


def test_a_busy_helper_is_not_waited_for_and_does_not_join_in_later():
    began, free = threading.Event(), threading.Event()

    def occupy(is_helper):
        if is_helper:
            began.set()
        (free if is_helper else began).wait(60)

    other = threading.Thread(target=call_with_helpers, args=(occupy, (False,), [(True,)]))
    other.start()
    assert began.wait(60)
    visits = np.zeros((2, 500), int)
    threads.run_shared(count_claims, 500, 2, visits, min_rows=1)
    callers = []
    call_with_helpers(callers.append, ("caller",), [("helper",)])
    free.set()
    other.join()
    began.clear()
    call_with_helpers(occupy, (False,), [(True,)])  # by now it has seen the earlier offers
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
        call_with_helpers(work, (False,), [(True,)])
