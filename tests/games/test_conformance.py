"""What must hold of every game, under every variant."""

import copy
import pickle

import gymnasium
import numpy as np
import pytest

import sevens
from games.variants import (
    LUCKLESS,
    OPTIONS,
    SEVEN_AND_A_HALF,
    every_variant,
    positions,
    some_actions,
    variants_of,
)
from sevens import OVER
from sevens.core.rules import engine_of
from sevens.core.state import record_of
from sevens.games import GAMES
from sevens.gym.vector_env import SevensVectorEnv
from sevens.testing import check_game

BASELINES = ["random", "threshold", "heuristic"]


def views(state, seat):
    """All that a seat is ever shown."""
    arrays = state.observe(seat).tolist(), state.action_mask(seat).tolist()
    return *arrays, state.render(seat), state.information_state(seat), state.actor, state.returns()


@variants_of(LUCKLESS)
def test_luckless_cards_are_conserved(rules):
    options = rules.options
    for state in positions(rules, 300, every=3):
        game = record_of(state)
        public, on_table = game.public, np.zeros(options.top_card, int)
        for seat, own in enumerate(game.private):
            count = public.table_cards[seat]
            values, kinds = public.table_values[seat, :count], public.table_kinds[seat, :count]
            assert values.sum() == public.totals[seat]
            np.add.at(on_table, values[kinds < 0] - 1, 1)

            kind_count = len(options.pool)
            spent = np.bincount(public.played[seat, : public.played_count[seat]], None, kind_count)
            places = [own.hand, own.side_deck, own.offers] + [own.pool] * options.has_picks
            expected = [options.pool_copies] * kind_count
            if options.side_decks:
                expected = list(map(options.side_decks[seat].count, options.pool))
            assert min(place.min() for place in places) >= 0
            assert (spent + sum(place[:kind_count] for place in places)).tolist() == expected
            assert own.hand.sum() == public.hand_sizes[seat]
        deck = public.deck[: options.top_card]
        assert deck.min() >= 0
        assert deck.sum() == public.deck_size
        if options.reshuffle == "round":
            assert (deck + on_table == options.copies).all()
        elif options.reshuffle == "empty":
            assert (deck + on_table <= options.copies).all()


@variants_of(SEVEN_AND_A_HALF)
def test_seven_and_a_half_cards_and_chips_are_conserved(rules):
    for state in positions(rules, 600):
        game = record_of(state)
        public, pack = game.public, np.diff(game.pack_up_to, prepend=0)
        assert min(public.chips.min(), public.pot, pack.min()) >= 0
        assert sum(state.returns()) + public.pot == 0
        assert public.pot == 0 or state.actor != OVER
        hands = [own.cards[: own.count] for own in game.private]
        hands += [public.up_cards[side, : public.up_count[side]] for side in range(2)]
        copies = [np.bincount(hand, minlength=len(pack)) for hand in hands]
        assert np.array_equal(copies, [*game.private["copies"], *public.up_copies])
        on_table = np.sum(copies, axis=0)
        assert (pack + public.discards + on_table).tolist() == rules.options.copies_by_rank
        assert pack.sum() == public.pack_size > 0


@every_variant
def test_every_variant_passes_the_conformance_suite(rules):
    assert check_game(rules) is None


@every_variant
def test_a_move_that_is_not_listed_is_refused_and_changes_nothing(rules):
    known = set(rules.actions[:60])
    for state in positions(rules, 40, every=11):
        legal, before = state.legal_moves(), (views(state, 0), state.history())
        known.update(legal[:10])
        for move in sorted(known - set(legal))[len(before[1]) % 7 :: 7]:
            if len(legal) < 100:  # naming the nearest of many moves takes a while
                with pytest.raises(ValueError, match=r"not (a )?legal"):
                    state.apply(move)
        assert (views(state, 0), state.history()) == before


@every_variant
def test_copies_and_pickles_are_equal_and_independent(rules):
    for state in positions(rules, 4, every=37):
        before = views(state, 0), state.render(), state.history()
        copies = state.copy(), copy.deepcopy(state), pickle.loads(pickle.dumps(state))
        for twin in copies:
            assert twin.rules == rules
            assert (views(twin, 0), twin.render(), twin.history()) == before
            for move in twin.legal_moves()[:1]:
                twin.apply(move)
                assert twin.information_state(0).startswith(before[0][3] + "; ")
        assert (views(state, 0), state.render(), state.history()) == before


@every_variant
@pytest.mark.filterwarnings("ignore:a masked action")
def test_any_actions_keep_many_games_inside_their_spaces(rules):
    """With bounds checks on, this takes the kernels to the corners of every record."""
    size, rng = 16 if len(rules.actions) > 1000 else 128, np.random.default_rng(0)
    envs = SevensVectorEnv(rules, size, opponent=BASELINES, autoreset_mode="SameStep")
    games, space = sevens.new_batch(rules, size, seed=0), rules.observation_space()
    masks, spec = envs.reset(seed=0)[1]["action_mask"], engine_of(rules).spec
    for _ in range(300):
        wild, anything = rng.random(size) < 0.05, rng.integers(len(rules.actions), size=size)
        actions = np.where(wild, anything, some_actions(masks, rng))
        observations, rewards, _, _, info = envs.step(actions)
        assert np.array_equal(info["illegal_action"], masks[np.arange(size), actions] == 0)
        masks = info["action_mask"]
        games.step(np.where(wild, anything, some_actions(games.mask, rng)))
        for seen, mask in ((observations, masks), (games.observation, games.mask)):
            assert ((space.low <= seen) & (seen <= space.high)).all()
            assert mask.any(axis=1).all()
        assert np.abs(rewards).max() * spec.reward_scale <= np.ptp(spec.return_range)


@pytest.mark.parametrize("game", OPTIONS)
def test_a_game_does_not_depend_on_threads_or_on_the_other_games(game):
    env_id = next(iter(GAMES[game]))

    def run(size, threads):
        envs = gymnasium.make_vec(env_id, size, threads=threads, opponent=BASELINES)
        games = sevens.new_batch(game, size, seed=3, threads=threads)
        masks, trace = envs.reset(seed=3)[1]["action_mask"], []
        for _ in range(25):
            observations, rewards, _, _, info = envs.step(masks.argmax(axis=1))
            masks = info["action_mask"]
            step = games.step(games.mask.argmax(axis=1))
            trace += [rewards, step.rewards]
        return [*trace, observations, step.observation]

    alone, shared, few = run(9001, 1), run(9001, 4), run(5, 1)
    for first, second, third in zip(alone, shared, few, strict=True):
        assert np.array_equal(first, second)
        assert np.array_equal(first[:5], third)
