"""Scripted Luckless Seven players of four styles, which no agent is trained or tuned on.

Each is a user's policy, `(observations, masks, rng) -> actions`, for any rules and deck mode.
"""

import numpy as np

END, STAND = 0, 1


def scripts(rules):
    return {style.name: style(rules) for style in (Counter, Miser, Gambler, Drifter)}


class View:
    """A batch of observations, in the terms that the scripts think in."""

    def __init__(self, script, observations, masks):
        options, fields = script.rules.options, script.rules.observation_fields

        def field(name):
            return observations[:, fields[name]] if name in fields else np.zeros((len(masks), 2))

        totals = np.rint(field("totals") * options.target)
        self.gap, self.rival_gap = (options.target - totals).T
        self.rival_stood = field("stood")[:, 1] > 0
        self.last_place = field("table_nearly_full")[:, 0] > 0
        self.cards = np.rint(field("hand_sizes")[:, 0] * options.hand_size)
        self.needs = options.rounds_to_win - field("points").sum(axis=1)
        self.rival_needs = options.rounds_to_win - field("opponent_points").sum(axis=1)
        self.hopeless_odds = field("bust_odds")[:, 1]
        self.rival_cards = np.rint(field("hand_sizes")[:, 1] * options.hand_size)
        deck = field("deck") + 1e-9  # an empty deck is about to be made whole
        self.draw_odds = deck / deck.sum(axis=1, keepdims=True)
        self.playable = field("playable") > 0

        landings = self.gap[:, None] - script.values
        landings[(masks == 0) | (script.values == 0) | (landings < 0)] = np.inf
        self.play, self.landing = landings.argmin(axis=1), landings.min(axis=1)
        self.bust = self.gap < 0
        self.ahead = ~self.bust & (self.gap < self.rival_gap)
        self.level = self.gap == self.rival_gap
        self.play_wins = self.rival_stood & ~self.ahead & (self.landing < self.rival_gap)
        self.play_ties = self.rival_stood & (self.landing == self.rival_gap)
        self.play_ties &= ~self.ahead & ~self.level

    def can_play(self, value):
        middle = self.playable.shape[1] // 2
        return abs(value) <= middle and self.playable[:, middle + value - (value > 0)]

    def improves_to(self, gap):
        """The rival still draws, and it takes a play to be within `gap` of the target."""
        return ~self.rival_stood & (self.landing <= gap) & (self.bust | (self.gap > gap))


class Script:
    def __init__(self, rules):
        self.rules = rules
        words = [action.split() for action in rules.actions]
        self.values = np.array([int(w[2]) if w[0] == "play" else 0 for w in words])
        self.likings = np.array([self._liking(w[1], words) if w[0] == "pick" else 0 for w in words])

    def _liking(self, card, words):
        return 1 + sum(self.liking(int(w[2])) for w in words if w[:2] == ["play", card])

    def __call__(self, observations, masks, rng):
        view = View(self, observations, masks)
        plays, stands, stands_level = self.decide(view, rng)
        plays = (plays | view.last_place) & np.isfinite(view.landing)
        stands = np.where(view.rival_stood, view.ahead | (view.level & stands_level), stands)
        actions = np.where(plays, view.play, np.where(stands, STAND, END))
        picks = (masks * self.pick_weights(masks, rng)).argmax(axis=1)
        return np.where(masks[:, END] == 0, picks, actions)

    def pick_weights(self, masks, rng):
        return self.likings


class Counter(Script):
    """Looks one counted card ahead in the round, and charges a price for each side card."""

    name = "counter"
    price = 0.7  # in rounds from -1 to 1, with as many side cards as there are rounds to come
    knack = 0.12  # the chance that the rival's hand makes a given total after a draw

    def __init__(self, rules):
        super().__init__(rules)
        self.cards = np.arange(1, rules.options.top_card + 1)
        gaps = np.arange(rules.options.target + 1)
        showdown = np.sign(gaps[:, None] - gaps).astype(float)
        # By the rival's state (stood, drawing without side cards, with some), its gap and ours.
        self.standing = np.array([showdown, *(self._chase(showdown, k) for k in (0, self.knack))])
        self.holding = self.standing.copy()
        for gap in gaps:
            drawing = self._after_draw(self.holding, gap, -1)
            self.holding[..., gap] = np.maximum(self.standing[..., gap], drawing)

    def _after_draw(self, values, gap, bust):
        left = gap - self.cards
        return np.where(left >= 0, values[..., left.clip(0)], bust).mean(axis=-1)

    def _chase(self, showdown, knack):
        """The value of standing while the rival draws to beat it."""
        values, gaps = showdown.copy(), np.arange(len(showdown))
        for rival_gap in gaps:
            drawn = self._after_draw(values.T, rival_gap, 1)
            if rival_gap <= self.cards[-1]:
                drawn = (1 + drawn * (1 - knack)) * (1 - knack) ** gaps - 1
            values[rival_gap] = np.minimum(showdown[rival_gap], drawn)
        return values

    def liking(self, value):
        return (1.3 if value < 0 else 1) / (4 + abs(abs(value) - 3.5))

    def decide(self, view, rng):
        rows, widest = np.arange(len(view.gap)), self.rules.options.target
        rival = np.where(view.rival_stood, 0, 1 + (view.rival_cards > 0))
        rival_gap = view.rival_gap.clip(0, widest).astype(int)
        standing, holding = self.standing[rival, rival_gap], self.holding[rival, rival_gap]

        def look_up(table, gaps):
            values = table[rows, gaps.clip(0, widest).astype(int)]
            return np.where(gaps >= 0, values, -1)

        rounds_to_come = np.minimum(view.needs, view.rival_needs + 1) + view.rival_needs / 2 - 1.5
        price = self.price * np.minimum(1, rounds_to_come / np.maximum(view.cards, 1)) ** 0.5
        drawn = view.gap - self.cards[:, None]
        best = look_up(holding, drawn)
        for value in np.unique(self.values[self.values != 0]):
            played = look_up(holding, drawn - value) - price
            best = np.where(view.can_play(value), np.maximum(best, played), best)
        stand, end = look_up(standing, view.gap), (best * view.draw_odds.T).sum(axis=0)
        plays = look_up(holding, view.landing) - price > np.maximum(stand, end) + 1e-9
        return plays, stand >= end, stand >= end


class Miser(Script):
    """Keeps its side cards for sure points, until the match is at stake."""

    name = "miser"

    def liking(self, value):
        return 1 / (3 + abs(abs(value) - 4))

    def decide(self, view, rng):
        urgent = (view.rival_needs == 1) | (view.cards > view.needs)
        rescue = view.bust & ~view.rival_stood & (view.landing <= np.where(urgent, np.inf, 2))
        plays = view.play_wins | (view.play_ties & urgent) | rescue
        plays |= view.improves_to(0) & (view.gap != 1) | view.improves_to(1) & urgent
        return plays, view.gap <= 3, view.gap <= 4


class Gambler(Script):
    """Drafts minus cards, and draws on high totals while its hand is likely to save it."""

    name = "gambler"

    def liking(self, value):
        return (3 if value < 0 else 1) / (2 + abs(abs(value) - 4))

    def decide(self, view, rng):
        rescue = view.bust & ~view.rival_stood & (view.landing <= 3)
        plays = view.play_wins | (view.play_ties & view.bust) | view.improves_to(1) | rescue
        stands = (view.gap <= 1) | ((view.gap <= 3) & (view.hopeless_odds > 0.3))
        return plays, stands, view.hopeless_odds > 0.4


class Drifter(Script):
    """Picks at random, and draws new limits for standing and playing at each move."""

    name = "drifter"

    def liking(self, value):
        return 0

    def pick_weights(self, masks, rng):
        return 1 + rng.random(masks.shape)

    def decide(self, view, rng):
        reach, limit = rng.integers(0, 3, len(view.gap)), rng.integers(2, 6, len(view.gap))
        plays = view.play_wins | view.improves_to(reach) | view.bust
        return plays, view.gap <= limit, view.gap <= limit
