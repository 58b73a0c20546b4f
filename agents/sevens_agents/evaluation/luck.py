"""Takes the luck out of a match's returns: a control variate, in the manner of AIVAT.

The values and weights that correct a deal come only from earlier deals, so nothing is biased.
"""

import functools
from typing import Any, NamedTuple

import numpy as np

from sevens.engine.jit import specialise
from sevens.engine.records import BASELINES, HEURISTIC, Ints, Records, copy_records
from sevens.engine.threads import Share, run_shared
from sevens.rules import Rules, engine_of
from sevens.table import Table
from sevens_agents.agent import Agent, BaselineAgent
from sevens_agents.evaluation.matches import Played, play_deals
from sevens_agents.solvers.luck_values import luck_values
from sevens_agents.solvers.luck_values.records import Reals

REFITS = (8, 32, 256, 2048)  # after this many deals
PRIOR_DEALS = 32  # what the starting weights count for
PRIOR_SPREAD = 0.5  # how far a weight is expected to lie from its start
# Before the first deal, scripts rehearse the match, under a seed that no evaluation can have.
REHEARSAL_GAMES, REHEARSAL_SEED, REHEARSAL_MOVES = 4096, 2**64, 500
MIN_GAMES_PER_THREAD = 128
_TINY = 1e-9  # outweighs luck that is always zero but for rounding


class _Games(NamedTuple):
    """Finished games, in whole deals, with all that it takes to replay them."""

    setups: Records
    slots: Records
    logs: Ints

    @classmethod
    def of(cls, table: Table, rows: slice = slice(None)) -> "_Games":
        return cls(table.setups, table.slots[rows], table.logs[rows])

    def copy(self) -> "_Games":
        return _Games(self.setups, copy_records(self.slots), self.logs.copy())


class LuckMeter:
    """The agent's luck in each deal of one match. Give it the deals in order."""

    def __init__(self, agent: Agent, opponent: Agent, rules: Rules) -> None:
        self._rules, self._values = rules, luck_values(rules)
        baselines = opponent.baseline, agent.baseline
        self._scripted = min(baselines) >= 0
        habits, self._model = rehearse(rules, *(b if b >= 0 else HEURISTIC for b in baselines))
        self._habits = type(habits)(*(counts.copy() for counts in habits))
        for side, baseline in enumerate(baselines):
            if baseline < 0:  # what a stand-in did in a situation counts as one observation
                for counts in self._habits:
                    counts[side] /= np.maximum(counts[side].sum(axis=-1, keepdims=True), 1)
        # How far the model is believed. A stand-in's habits must first be shown to fit.
        self._trust = float(self._scripted)
        self._weights = self._trust * np.array(self._values.WEIGHTS)
        self._deals, self._distrust = 0, 0.0
        self._early: list[tuple[_Games, Reals]] = []  # the deals that refits learn from
        table = Table(rules, 1, log_moves=True)
        self._threads = table.threads
        self._kinds_of_luck(_Games.of(table, slice(0)))  # load the kernel, off the clock

    @property
    def share_left_in(self) -> float:
        """About how much of the luck's variance was left in for want of trust, from 0 to 1."""
        return self._distrust / self._deals

    def measure(self, played: Played) -> Reals:
        seats, returns = self._rules.seats, played.deal_means()
        luck, first = np.empty(len(returns)), 0
        while first < len(returns):
            refit = next((deals for deals in REFITS if deals > self._deals), None)
            if self._deals in REFITS:
                self._refit()
            last = len(returns) if refit is None else min(first + refit - self._deals, len(returns))
            games = _Games.of(played.table, slice(first * seats, last * seats))
            luck[first:last] = (self._kinds_of_luck(games) * self._weights).sum(axis=1)
            if refit is not None:
                self._early.append((games.copy(), returns[first:last]))
                if not self._scripted:
                    _count_habits(self._rules, games, self._habits)
            self._deals += last - first
            self._distrust += (last - first) * (1 - self._trust) ** 2
            first = last
        return luck

    def _kinds_of_luck(self, games: _Games) -> Reals:
        """A row for each deal, under the present model."""
        kernels, luck = _kernels(self._rules), np.zeros((len(games.slots), len(self._weights)))

        def replay(share: Share) -> None:
            spare, notes = engine_of(self._rules).new_slots(1), np.zeros(2, self._values.NOTES)
            kernels.sum_luck(share, *games, spare, self._model, notes, luck)

        run_shared(replay, len(luck), self._threads, min_rows=MIN_GAMES_PER_THREAD)
        means: Reals = luck.reshape(-1, self._rules.seats, len(self._weights)).mean(axis=1)
        return means

    def _refit(self) -> None:
        """Refit the model, and regress returns on luck, with a pull towards the first weights."""
        if not self._scripted:
            self._model = _fit(self._rules, self._habits, self._model)
        # Measured again, as a weight that suits the last model can be far too large for this one.
        kinds = np.concatenate([self._kinds_of_luck(games) for games, _ in self._early])
        returns = np.concatenate([returns for _, returns in self._early])
        returns, start = returns - returns.mean(), np.array(self._values.WEIGHTS)
        if not self._scripted:
            luck = (kinds * start).sum(axis=1)
            self._trust = float(np.clip((luck * returns).sum() / ((luck**2).sum() + _TINY), 0, 1))
        products = np.einsum("di,dj->ij", kinds, kinds)
        # The second term holds a kind that has been small so far, and may yet be large.
        pull = PRIOR_DEALS * products.diagonal() / len(kinds) + returns.var() / PRIOR_SPREAD**2
        pull += _TINY
        evidence = np.einsum("di,d->i", kinds, returns) + pull * self._trust * start
        self._weights = np.linalg.solve(products + np.diag(pull), evidence)


def _kernels(rules: Rules) -> Any:
    return specialise("sevens_agents.evaluation.luck_replay", luck_values(rules))


def _count_habits(rules: Rules, games: _Games, habits: Any) -> None:
    _kernels(rules).count_habits(*games, engine_of(rules).new_slots(1), habits)


def _fit(rules: Rules, habits: Any, previous: Any) -> Any:
    odds = type(habits)(*(counts / counts.sum(axis=-1, keepdims=True) for counts in habits))
    return luck_values(rules).fit(engine_of(rules).record, odds, previous)


@functools.lru_cache(maxsize=4)
def rehearse(rules: Rules, opponent: int, agent: int) -> tuple[Any, Any]:
    """The habits of two baselines, and the model that they give."""
    habits = luck_values(rules).new_habits()
    players = BaselineAgent(BASELINES[agent]), BaselineAgent(BASELINES[opponent])
    deals = REHEARSAL_GAMES // rules.seats
    for played in play_deals(
        *players, rules, deals, REHEARSAL_SEED, max_moves=REHEARSAL_MOVES, log_moves=True
    ):
        _count_habits(rules, _Games.of(played.table), habits)
    return habits, _fit(rules, habits, None)
