"""Seven and a Half scripts in four styles, written after the expert and never used to tune it.

Each is a user's policy, `(observations, masks, rng) -> actions`. Totals are in card values.
"""

from functools import partial

import numpy as np

KEEP, SWAP_LOW, SWAP_HIGH, SWAP_BOTH, HIT, CLOSE, ONE_CHIP = range(7)
VALUES = np.array([0.5, *range(1, 8)])


def scripts(rules):
    styles = bluffer, timid, grabber, counter
    return {style.__name__: partial(play, style, rules.observation_fields) for style in styles}


class View:
    def __init__(self, fields, observations):
        self.fields = {name: observations[:, place] for name, place in fields.items()}
        self.total = (self["total"].argmax(axis=1) + 1) / 2
        self.low = VALUES[self["low_card"].argmax(axis=1)]
        self.high = VALUES[self["high_card"].argmax(axis=1)]
        self.live = self.total <= 7.5
        self.big_bet = (self["bet"][:, 1] > 0.4) & (self["bet"][:, 3] == 0)
        self.showing = self["table_totals"][:, 2] * 7.5

    def __getitem__(self, name):
        return self.fields[name]


def play(style, fields, observations, masks, rng):
    """A style gives its swap, its bet as a share of the way up the legal bets, and two goals."""
    view = View(fields, observations)
    swap, share, player_goal, dealer_goal = style(view, rng)
    swap = np.where((swap == SWAP_HIGH) & (view.low == view.high), SWAP_LOW, swap)
    offered = (masks[:, ONE_CHIP:] > 0).cumsum(axis=1)
    bet = ONE_CHIP + (offered > np.round(share * (offered[:, -1] - 1))[:, None]).argmax(axis=1)
    # A player's two hidden cards are worth at least 1, so less than that over its hits must lose.
    dealer_goal = np.maximum(dealer_goal, np.round(2 * view.showing) / 2 + 1)
    draws = (np.where(view.total < goal, HIT, CLOSE) for goal in (player_goal, dealer_goal))
    return np.choose(view["phase"].argmax(axis=1), [swap, bet, *draws])


def hunt_halves(view, keep_from):
    """Draw to a 6, a 7 or a half, since halves are the commonest cards."""
    cases = [view.live & (view.total >= keep_from), view.high >= 6, view.low == 0.5]
    return np.select(cases, [KEEP, SWAP_LOW, SWAP_HIGH], SWAP_BOTH)


def bluffer(view, rng):
    """Bets the most on a third of its poor hands and stands pat; doubts others' bets."""
    bold = view.live & ((view.total >= 6) | (rng.random(len(view.total)) < 1 / 3))
    return hunt_halves(view, 6), bold, np.where(view.big_bet, 0, 4), np.where(view.big_bet, 6, 4.5)


def timid(view, rng):
    """Risks chips only on 6½ or better, the most only from 7; believes every bet."""
    share = view.live * np.select([view.total >= 7, view.total >= 6.5], [1, 0.5], 0)
    return hunt_halves(view, 5.5), share, 3.5, np.where(view.big_bet, 7, 4.5)


def grabber(view, rng):
    """Honest until twenty cards are left, then bets the pot on anything to become dealer."""
    late = view["cards_left"][:, 3] < 1
    bold = view.live & ((view.total >= 6) | (late & (view["stake"][:, 2] > 0)))
    dealer_goal = np.where(view.big_bet, np.where(late, 6, 6.5), 4.5)
    return hunt_halves(view, 6), bold, np.where(view.big_bet, 2.5, 4), dealer_goal


def counter(view, rng):
    """Counts cards: swaps towards the likelier good hand, and bets when the dealer should bust."""
    bust, good = view["draw_odds"].T
    _, after_low, _, after_high = view["swap_odds"].T
    single = np.where(after_low >= after_high, SWAP_LOW, SWAP_HIGH)
    swap = np.where(np.maximum(after_low, after_high) > 0.25, single, SWAP_BOTH)
    swap = np.where(view.live & (view.total >= 6), KEEP, swap)
    bold = view.live & ((view.total >= 5.5) | (view["dealer_odds"][:, 0] > 0.3))
    player_goal = np.where(bust < np.where(view.big_bet, 0.1, 0.3), 5.5, 0)
    keen = good > bust
    return swap, bold, player_goal, np.where(view.big_bet, 6 + keen / 2, 4.5 + keen / 2)
