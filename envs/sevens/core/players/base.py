"""What fills a seat, and the baselines."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np

from sevens.core.decisions import DecisionBatch
from sevens.core.rules import Rules, engine_of
from sevens.engine.records import BASELINES, NOT_COMPILED, Ints
from sevens.errors import SevensError, brief, suggest


class Player(ABC):
    """Makes the moves of a batch of waiting games."""

    name: str
    baseline = NOT_COMPILED  # a baseline moves inside the kernels
    needs_history = False  # it is asked with a `State`
    observation = "features"
    has_memory = False
    events = 0  # how many the games must keep for it, if more than for its observation
    invalid_replies = 0  # so far, from a player of text

    @abstractmethod
    def select_moves(self, turns: DecisionBatch, rng: np.random.Generator) -> Ints:
        """A legal move for each game."""

    def stand_in_for(self, player: "Player") -> None:
        """Take the name and the needs of a player that this one wraps."""
        self.name, self.needs_history = player.name, player.needs_history
        self.observation, self.has_memory = player.observation, player.has_memory
        self.events = player.events

    def trail(self, rules: Rules) -> int:
        """The length of the trail of events that it reads."""
        return engine_of(rules, self.observation, self.events).trail

    def check_rules(self, rules: Rules) -> None:  # noqa: B027 - most players fit any rules
        """Raise `SevensError` if this player cannot play under these rules."""


class BaselinePlayer(Player):
    def __init__(self, name: str) -> None:
        self.name = name.strip().lower()
        if self.name not in BASELINES:
            raise SevensError(
                f"{brief(name)} is not a baseline. {suggest(name, BASELINES)} "
                "For any other agent, pass sevens_agents.load(name, rules)."
            )
        self.baseline = BASELINES.index(self.name)

    def select_moves(self, turns: DecisionBatch, rng: np.random.Generator) -> Ints:
        self.check_rules(turns.rules)
        return turns.baseline_moves(self.baseline)

    def check_rules(self, rules: Rules) -> None:
        if self.name not in rules.baselines:
            raise SevensError(
                f"{rules.name} has no baseline {self.name}, as its Game gives no {self.name}_move. "
                f"Choose from: {', '.join(rules.baselines)}."
            )


@contextmanager
def blamed_on(name: str) -> Iterator[None]:
    """Name the user's policy in whatever goes wrong inside."""
    try:
        yield
    except SevensError as error:
        raise SevensError(f"the policy {brief(name)} failed: {error}") from error
    except Exception as error:
        raise SevensError(
            f"the policy {brief(name)} raised {type(error).__name__}: {error}"
        ) from error
