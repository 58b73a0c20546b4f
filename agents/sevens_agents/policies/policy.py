"""The classes that a user's agent derives from."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from sevens.core import Floats, Masks
from sevens.core.decisions import DecisionBatch
from sevens.core.players import ActingPlayer
from sevens.errors import SevensError
from sevens_agents.policies.agent import ActionAgent


class Policy:
    """A batched policy, which goes wherever an agent does. A subclass needs only `act`.

    Sevens keeps its memory for each game and seat, starts it anew with each game, and calls `act`
    at every decision of that seat.

    Attributes:
        observation: The one that it is given: `features`, `raw` or `history`.
    """

    observation = "features"

    def initial_memory(self, rows: int) -> Any:
        """An array with a row for each, or a tuple of such arrays. By default None, for no memory.

        Args:
            rows: How many decisions.
        """
        return None

    def act(self, observations: Floats, masks: Masks, memory: Any) -> tuple[Any, Any]:
        """The probabilities of the env's actions, and the next memory: NumPy, torch or JAX arrays.

        Args:
            observations: A NumPy array, with a row for each decision.
            masks: A NumPy array, with a 1 for each legal action.
            memory: Its rows for these decisions, as the kind of array that `initial_memory` gives.
        """
        raise SevensError("a Policy needs a method act(observations, masks, memory)")


class TextPolicy:
    """A policy that plays in words, such as a language model. A subclass needs only `reply`.

    A reply that names no legal move is counted in the results, and the first legal move is made.
    """

    def reply(self, prompts: list[str]) -> list[str]:
        """A reply to each: a move alone, or any text with a move in square brackets.

        Args:
            prompts: Each has the rules, all that the seat has seen, and its legal moves.
        """
        raise SevensError("a TextPolicy needs a method reply(prompts)")


class PolicyAgent(ActionAgent):
    """A `Policy` as an agent."""

    def __init__(self, player: ActingPlayer) -> None:
        self.player = player
        self.stand_in_for(player)

    def action_weights(self, turns: DecisionBatch) -> NDArray[np.floating]:
        return self.player.action_weights(turns)

    def action_probabilities(self, observations: Floats, masks: Masks) -> NDArray[np.floating]:
        """At the first decision of a game, if it has memory."""
        policy = self.player.policy
        return np.asarray(policy.act(observations, masks, policy.initial_memory(len(masks)))[0])
