"""The agent interface, and the agents that need no file."""

import copy
import warnings
from abc import abstractmethod
from typing import Self

import numpy as np
from numpy.typing import NDArray

from sevens.core import RANDOM, Floats, Ints, Masks
from sevens.core.decisions import DecisionBatch, sample_rows
from sevens.core.players import BaselinePlayer, Player
from sevens.core.rules import Rules, engine_of
from sevens.core.state import State, move_text
from sevens.errors import SevensError, brief

Probabilities = NDArray[np.float64]

# How often a user's own policy is asked, to estimate its probabilities.
SAMPLES = 256


class Agent(Player):
    """A policy over moves that uses only what the seat to move can see. `load` gives one.

    Attributes:
        name: What results call it.
        exact_probabilities: False where they are estimated by sampling.
    """

    exact_probabilities = True

    @abstractmethod
    def move_probabilities(self, turns: DecisionBatch) -> Probabilities:
        """A row for each game and a column for each move; 0 for an illegal one.

        Args:
            turns: The games in which it is to move.
        """

    def select_moves(self, turns: DecisionBatch, rng: np.random.Generator) -> Ints:
        """A legal move for each game, drawn by `move_probabilities`.

        Args:
            turns: The games in which it is to move.
            rng: For an agent that needs more random numbers than the games give.
        """
        probabilities = self.move_probabilities(turns)
        return sample_rows(probabilities, turns.uniform_samples)

    def choose(self, state: State, rng: np.random.Generator) -> str:
        """A legal move for the seat to move.

        Args:
            state: The position.
            rng: For an agent that mixes its moves.
        """
        self.check_rules(state.rules)
        return move_text(state, int(self.select_moves(DecisionBatch.of_state(state, rng), rng)[0]))

    def probabilities(self, state: State) -> dict[str, float]:
        """The probability of each legal move.

        Args:
            state: A position in which a seat is to move.
        """
        self.check_rules(state.rules)
        decisions = DecisionBatch.of_state(state)
        row, legal = (
            self.move_probabilities(decisions)[0],
            np.flatnonzero(decisions.legal_moves()[0]),
        )
        return {move_text(state, move): float(row[move]) for move in legal.tolist()}

    def as_greedy(self) -> "Agent":
        """This agent, always making its likeliest move."""
        return GreedyAgent(self)

    def renamed(self, name: str) -> Self:
        """A copy that results call by another name.

        Args:
            name: The new name.
        """
        twin = copy.copy(self)
        twin.name = name
        return twin

    def __repr__(self) -> str:
        return f"<{type(self).__name__} {self.name!r}>"


def certain(decisions: DecisionBatch, moves: Ints) -> Probabilities:
    """The probabilities of an agent that always makes these moves."""
    probabilities = np.zeros((len(decisions), engine_of(decisions.rules).move_count))
    probabilities[np.arange(len(decisions)), moves] = 1.0
    return probabilities


def replace_masked(weights: Floats, masks: Masks) -> Floats:
    """In place, give each masked action's weight to the first legal one, as the envs do."""
    replaced = (weights * (masks == 0)).sum(axis=1)
    weights *= masks
    weights[np.arange(len(weights)), masks.argmax(axis=1)] += replaced
    return weights


class DeterministicAgent(Agent):
    """An agent with one move for each position."""

    @abstractmethod
    def best_moves(self, decisions: DecisionBatch) -> Ints: ...

    def select_moves(self, turns: DecisionBatch, rng: np.random.Generator) -> Ints:
        return self.best_moves(turns)

    def move_probabilities(self, turns: DecisionBatch) -> Probabilities:
        return certain(turns, self.best_moves(turns))

    def as_greedy(self) -> Agent:
        return self


class GreedyAgent(DeterministicAgent):
    def __init__(self, agent: Agent) -> None:
        self.agent = agent
        self.stand_in_for(agent)

    def check_rules(self, rules: Rules) -> None:
        self.agent.check_rules(rules)

    def best_moves(self, decisions: DecisionBatch) -> Ints:
        if isinstance(self.agent, ActionAgent):
            weights = self.agent.action_weights(decisions)
            return decisions.moves_of(weights.argmax(axis=1))[0]
        moves: Ints = self.agent.move_probabilities(decisions).argmax(axis=1)
        return moves


class ActionAgent(Agent):
    """An agent that maps observations to the odds of the envs' actions."""

    @abstractmethod
    def action_probabilities(self, observations: Floats, masks: Masks) -> NDArray[np.floating]:
        """A row for each game and a column for each action; 0 for a masked one."""

    def action_weights(self, turns: DecisionBatch) -> NDArray[np.floating]:
        return self.action_probabilities(*turns.observe(self.observation))

    def select_moves(self, turns: DecisionBatch, rng: np.random.Generator) -> Ints:
        weights = self.action_weights(turns)
        return turns.moves_of(sample_rows(weights, turns.uniform_samples))[0]

    def move_probabilities(self, turns: DecisionBatch) -> Probabilities:
        weights = self.action_weights(turns).astype(np.float64)
        weights /= weights.sum(axis=1, keepdims=True)
        move_count = engine_of(turns.rules).move_count
        probabilities, rows = np.zeros((len(turns), move_count)), np.arange(len(turns))
        for action in np.flatnonzero(weights.any(axis=0)):
            moves, _ = turns.moves_of(np.full(len(turns), action))
            probabilities[rows, moves] += weights[:, action]
        return probabilities


class BaselineAgent(BaselinePlayer, Agent):
    def move_probabilities(self, turns: DecisionBatch) -> Probabilities:
        if self.baseline != RANDOM:
            return certain(turns, turns.baseline_moves(self.baseline))
        legal = turns.legal_moves()
        probabilities: Probabilities = legal / legal.sum(axis=1, keepdims=True)
        return probabilities

    def as_greedy(self) -> Agent:
        if self.baseline == RANDOM:
            _warn_not_greedy(self, "all its moves are equally likely")
        return self


class UserAgent(Agent):
    """A user's policy or chooser, whose probabilities can only be estimated."""

    exact_probabilities = False

    def __init__(self, player: Player) -> None:
        self.player = player
        self.stand_in_for(player)

    def check_rules(self, rules: Rules) -> None:
        self.player.check_rules(rules)

    def select_moves(self, turns: DecisionBatch, rng: np.random.Generator) -> Ints:
        before = self.player.invalid_replies  # a renamed copy shares the player
        moves = self.player.select_moves(turns, rng)
        self.invalid_replies += self.player.invalid_replies - before
        return moves

    def move_probabilities(self, turns: DecisionBatch) -> Probabilities:
        rng, rows = np.random.default_rng(0), np.arange(len(turns))
        counts = np.zeros((len(turns), engine_of(turns.rules).move_count))
        for _ in range(SAMPLES):
            counts[rows, self.player.select_moves(turns, rng)] += 1
        return counts / SAMPLES

    def as_greedy(self) -> Agent:
        _warn_not_greedy(self, "it gives moves and not their odds, so it plays as it always does")
        return self


def _warn_not_greedy(agent: Agent, cause: str) -> None:
    warnings.warn(f"greedy has no effect on {brief(agent.name)}: {cause}", stacklevel=3)


def require_game(agent_name: str, made_for: str, rules: Rules) -> None:
    if rules.name != made_for:
        raise SevensError(f"the agent {brief(agent_name)} plays {made_for}, not {rules.name}")


def require_fit(agent_name: str, made_for: Rules, rules: Rules, observation: str) -> None:
    """Raise unless a network for one variant has the inputs and outputs of another."""
    if rules == made_for:
        return
    require_game(agent_name, made_for.name, rules)
    same_layout = rules.fields_of(observation) == made_for.fields_of(observation)
    if not same_layout or rules.actions != made_for.actions:
        raise SevensError(
            f"the agent {brief(agent_name)} was trained with "
            f"{', '.join(differing_options(made_for, rules).values())}, so its "
            f"{'actions' if same_layout else 'observations'} do not fit: "
            "use its own options, or train an agent for these"
        )


def differing_options(first: Rules, second: Rules) -> dict[str, str]:
    """Each option on which two variants of a game differ, as `name=first (here second)`."""
    ours, theirs = first.to_dict(), second.to_dict()
    return {
        name: f"{name}={brief(value)} (here {brief(theirs[name])})"
        for name, value in ours.items()
        if value != theirs[name]
    }
