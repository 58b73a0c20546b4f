"""A user's policy that gives probabilities, and may have memory, as a player."""

import contextlib
import sys
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sevens.core.decisions import DecisionBatch, sample_rows
from sevens.core.memory import Memory
from sevens.core.observations import observation_name
from sevens.core.players.actions import masked_message
from sevens.core.players.base import Player, blamed_on
from sevens.core.rules import Rules
from sevens.engine.records import Ints, Masks, Reals
from sevens.errors import SevensError, brief

ROUNDING, HALF_PRECISION = 1e-6, 0.02  # in a masked action's weight, and in a row's sum


class ActingPlayer(Player):
    """For any object with `act` and `initial_memory`, as `sevens_agents.Policy` has."""

    def __init__(self, policy: Any, name: str) -> None:
        self.policy, self.name = policy, name
        with blamed_on(name):
            self.observation = observation_name(getattr(policy, "observation", "features"))
            self.has_memory = policy.initial_memory(1) is not None

    def select_moves(self, turns: DecisionBatch, rng: np.random.Generator) -> Ints:
        return turns.moves_of(sample_rows(self.action_weights(turns), turns.uniform_samples))[0]

    def action_weights(self, turns: DecisionBatch) -> Reals:
        """It is asked once at each decision, as that moves its memory on."""
        torch = sys.modules.get("torch")
        with blamed_on(self.name), torch.no_grad() if torch else contextlib.nullcontext():
            if not self.has_memory:
                return self._act(turns, None)[0]
            fresh = self.policy.initial_memory(len(turns))

            def step(batch: DecisionBatch, memory: Memory) -> tuple[Reals, Memory]:
                weights, later = self._act(batch, _like(fresh, memory))
                shapes = [array.shape for array in memory]
                if later is None or [array.shape for array in _arrays(later)] != shapes:
                    raise SevensError(
                        f"act should return memory of the shape that it was given, {shapes}"
                    )
                return weights, _arrays(later)

            start = [array.copy() for array in _arrays(fresh)]
            if any(array.shape[:1] != (len(turns),) for array in start):
                raise SevensError(
                    f"initial_memory({len(turns)}) should have that many rows, not the shapes "
                    f"{[array.shape for array in start]}"
                )
            return turns.remembering(self, start, step)

    def _act(self, turns: DecisionBatch, memory: Any) -> tuple[Reals, Any]:
        observations, masks = turns.observe(self.observation)
        result = self.policy.act(observations, masks.copy(), memory)
        if not isinstance(result, tuple | list) or len(result) != 2:
            raise SevensError(f"act should return (probabilities, memory), not {brief(result)}")
        return _checked(_as_numpy(result[0]).astype(np.float64), masks, turns.rules), result[1]


def _checked(weights: Reals, masks: Masks, rules: Rules) -> Reals:
    if weights.shape != masks.shape:
        raise SevensError(
            f"its probabilities should have the shape {masks.shape}, not {weights.shape}"
        )
    if not np.isfinite(weights).all():
        raise SevensError("its probabilities hold NaN or infinity")
    if (stray := (weights > ROUNDING) & (masks == 0)).any():
        row, action = np.argwhere(stray)[0]
        raise SevensError(f"it gives weight where {masked_message(rules, action, masks[row])}")
    if weights.min(initial=0) < 0 or (abs(weights.sum(axis=1) - 1) > HALF_PRECISION).any():
        raise SevensError(
            "each row of probabilities should sum to 1, with none negative: take a softmax"
        )
    weights *= masks
    return weights


def _as_numpy(array: Any) -> NDArray[Any]:
    return np.asarray(array.detach().cpu() if hasattr(array, "detach") else array)


def _arrays(memory: Any) -> Memory:
    return list(map(_as_numpy, memory if isinstance(memory, tuple) else [memory]))


def _like(model: Any, memory: Memory) -> Any:
    """The same memory in the library, and on the device, of `model`."""
    if isinstance(model, tuple):
        return tuple(_like(part, [array]) for part, array in zip(model, memory, strict=True))
    if hasattr(model, "new_tensor"):
        return model.new_tensor(memory[0])
    return getattr(model, "__array_namespace__", lambda: np)().asarray(memory[0])
