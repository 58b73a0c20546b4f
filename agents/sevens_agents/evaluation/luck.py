"""Takes the luck out of a match's returns: a control variate, in the manner of AIVAT.

The values and weights that correct a deal come only from earlier deals, so nothing is biased.
"""

import functools
from typing import Any

import numpy as np

from sevens.engine.jit import specialise
from sevens.engine.records import BASELINES, HEURISTIC
from sevens.engine.threads import Share, run_shared
from sevens.rules import Rules, engine_of
from sevens.table import Table
from sevens_agents.agent import Agent, BaselineAgent
from sevens_agents.evaluation.matches import Played, play_deals
from sevens_agents.solvers.luck_values import luck_values
from sevens_agents.solvers.luck_values.records import Reals

REFITS = (32, 256, 2048)  # after this many deals
PRIOR_DEALS = 32  # what the starting weights count for
# Before the first deal, scripts rehearse the match, under a seed that no evaluation can have.
REHEARSAL_GAMES, REHEARSAL_SEED, REHEARSAL_MOVES = 4096, 2**64, 500
MIN_GAMES_PER_THREAD = 128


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
        self._weights = np.array(self._values.WEIGHTS)
        self._deals = 0
        self._lessons: list[Reals] = []  # for each early deal: its return, then each kind of luck
        self._replay(Table(rules, 1, log_moves=True), slice(0))  # load the kernel, off the clock

    def measure(self, played: Played) -> Reals:
        seats, returns = self._rules.seats, played.deal_means()
        luck, first = np.empty(len(returns)), 0
        while first < len(returns):
            refit = next((deals for deals in REFITS if deals > self._deals), None)
            if self._deals in REFITS:
                self._refit()
            last = len(returns) if refit is None else min(first + refit - self._deals, len(returns))
            rows = slice(first * seats, last * seats)
            kinds = self._replay(played.table, rows).reshape(last - first, seats, -1).mean(axis=1)
            luck[first:last] = (kinds * self._weights).sum(axis=1)
            if refit is not None:
                self._lessons.append(np.column_stack([returns[first:last], kinds]))
                if not self._scripted:
                    _count_habits(played.table, rows, self._habits)
            self._deals += last - first
            first = last
        return luck

    def _replay(self, table: Table, rows: slice) -> Reals:
        slots, logs, kernels = table.slots[rows], table.logs[rows], _kernels(self._rules)
        luck = np.zeros((len(slots), len(self._weights)))

        def replay(share: Share) -> None:
            spare, notes = table.engine.new_slots(1), np.zeros(2, self._values.NOTES)
            kernels.sum_luck(share, table.setups, slots, logs, spare, self._model, notes, luck)

        run_shared(replay, len(slots), table.threads, min_rows=MIN_GAMES_PER_THREAD)
        return luck

    def _refit(self) -> None:
        """Refit the model, and regress returns on luck, with a pull towards the first weights."""
        if not self._scripted:
            self._model = _fit(self._rules, self._habits, self._model)
        lessons = np.concatenate(self._lessons)
        returns, kinds = lessons[:, 0] - lessons[:, 0].mean(), lessons[:, 1:]
        products = np.einsum("di,dj->ij", kinds, kinds)
        # The floor keeps a kind that is always zero, but for rounding, at its first weight.
        pull = PRIOR_DEALS * products.diagonal() / len(lessons) + 1e-9
        evidence = np.einsum("di,d->i", kinds, returns) + pull * self._values.WEIGHTS
        self._weights = np.linalg.solve(products + np.diag(pull), evidence)


def _kernels(rules: Rules) -> Any:
    return specialise("sevens_agents.evaluation.luck_replay", luck_values(rules))


def _count_habits(table: Table, rows: slice, habits: Any) -> None:
    games = table.setups, table.slots[rows], table.logs[rows], table.engine.new_slots(1)
    _kernels(table.rules).count_habits(*games, habits)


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
        _count_habits(played.table, slice(None), habits)
    return habits, _fit(rules, habits, None)
