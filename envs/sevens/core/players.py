"""Whoever can fill a seat: a baseline, a batched policy, or an agent."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import numpy as np

from sevens.core.decisions import DecisionBatch
from sevens.core.rules import Rules, engine_of
from sevens.core.state import move_number
from sevens.engine.records import BASELINES, NOT_COMPILED, Floats, Ints, Masks
from sevens.errors import SevensError, brief, suggest
from sevens.validation import scalar

Policy = Callable[[Floats, Masks, np.random.Generator], Any]


class Player(ABC):
    """Makes the moves of a batch of waiting games."""

    name: str
    baseline = NOT_COMPILED  # a baseline moves inside the kernels
    needs_history = False

    @abstractmethod
    def select_moves(self, turns: DecisionBatch, rng: np.random.Generator) -> Ints:
        """A legal move for each game."""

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


class PolicyPlayer(Player):
    """A user's `(observations, masks, rng) -> actions`."""

    def __init__(self, policy: Policy, name: str) -> None:
        self.policy, self.name = policy, name

    def select_moves(self, turns: DecisionBatch, rng: np.random.Generator) -> Ints:
        with blamed_on(self.name):
            # Copies, as a policy may write to what it is given.
            actions = self.policy(turns.observations.copy(), turns.masks.copy(), rng)
            if hasattr(actions, "cpu"):
                actions = actions.cpu()
            actions = checked_actions(actions, len(turns), engine_of(turns.rules).action_count)
            moves, masked = turns.moves_of(actions)
            if masked.any():
                row = int(masked.argmax())
                raise SevensError(masked_message(turns.rules, int(actions[row]), turns.masks[row]))
        return moves


class StatePlayer(Player):
    """A user's object with `choose(state, rng) -> move`."""

    needs_history = True

    def __init__(self, chooser: Any, name: str) -> None:
        self.chooser, self.name = chooser, name

    def select_moves(self, turns: DecisionBatch, rng: np.random.Generator) -> Ints:
        moves = np.empty(len(turns), np.int64)
        for index in range(len(turns)):
            state = turns.state(index, rng)
            with blamed_on(self.name):
                moves[index] = move_number(state, self.chooser.choose(state.copy(), rng))
        return moves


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


def as_player(source: Any, name: str | None = None) -> Player:
    if isinstance(source, Player):
        return source
    if isinstance(source, str):
        return BaselinePlayer(source)
    name = name or getattr(source, "name", None) or getattr(source, "__name__", None)
    name = str(name or type(source).__name__)
    if callable(getattr(source, "choose", None)):
        return StatePlayer(source, name)
    if callable(source):
        return PolicyPlayer(source, name)
    raise SevensError(
        f"{brief(source)} cannot play: give a baseline's name, a loaded agent, a policy "
        "(observations, masks, rng) -> actions, or an object with choose(state, rng)"
    )


def checked_actions(actions: Any, count: int, action_count: int) -> Ints:
    """One whole number inside the action space for each game: the gate before compiled code."""
    try:
        array = np.asarray(actions)
    except (ValueError, TypeError, RuntimeError):
        array = np.asarray(None)
    if array.dtype.kind not in "iu" or _hides_a_flag(actions):
        raise SevensError(f"actions should be integers, not {brief(actions)}")
    if array.shape != (count,):
        raise SevensError(f"actions should have the shape ({count},), not {array.shape}")
    checked = array.astype(np.int64, order="C", copy=not array.flags.carray)
    if not 0 <= checked[checked.view(np.uint64).argmax()] < action_count:  # negatives seem huge
        wrong = array[(array < 0) | (array >= action_count)][0]
        raise SevensError(outside_message(int(wrong), action_count))
    return checked


def _hides_a_flag(actions: Any) -> bool:
    """NumPy reads `[True, 3]` as integers."""
    return (
        isinstance(actions, Sequence)
        and set(map(type, actions)) != {int}
        and any(isinstance(scalar(action), bool) for action in actions)
    )


def checked_action(action: Any, action_count: int) -> int:
    """`checked_actions` for a single game."""
    if not hasattr(action, "__index__"):
        raise SevensError(f"an action should be an integer, not {brief(action)}")
    try:
        number: int = action.__index__()
    except TypeError:
        raise SevensError(f"an action should be one integer, not {brief(action)}") from None
    if isinstance(action.item() if hasattr(action, "item") else action, bool):
        raise SevensError(f"an action should be an integer, not {brief(action)}")
    if not 0 <= number < action_count:
        raise SevensError(outside_message(number, action_count))
    return number


def outside_message(action: int, action_count: int) -> str:
    return f"action {brief(action)} is outside the action space, 0 to {action_count - 1}"


def masked_message(rules: Rules, action: int, mask: Masks) -> str:
    legal = brief(np.flatnonzero(mask).tolist())
    return f"action {action} ({rules.actions[action]}) is masked; the legal actions are {legal}"
