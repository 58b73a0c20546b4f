"""Wrappers for a single env."""

from collections.abc import Sequence
from typing import Any

import gymnasium
import numpy as np
from gymnasium import spaces

from sevens.core.rules import Rules
from sevens.errors import SevensError, brief, suggest


class HashableObservation(
    gymnasium.ObservationWrapper[Any, Any, Any], gymnasium.utils.RecordConstructorArgs
):
    """Observations are tuples of floats, so that they can be the keys of a table.

    Args:
        env: From `gymnasium.make`.
        fields: The names of the fields to keep. Fewer make a smaller table. By default, all.
    """

    def __init__(self, env: gymnasium.Env[Any, Any], fields: Sequence[str] | None = None) -> None:
        gymnasium.utils.RecordConstructorArgs.__init__(self, fields=fields)
        super().__init__(env)
        rules: Rules = env.get_wrapper_attr("rules")
        observation = env.unwrapped.get_wrapper_attr("observation")
        known, box = rules.fields_of(observation), rules.observation_space(observation)
        names = [fields] if isinstance(fields, str) else list(fields or known)
        for name in (name for name in names if name not in known):
            raise SevensError(
                f"the observation has no field {brief(name)}. {suggest(name, known, 40)}"
            )
        self._kept = np.r_[tuple(known[name] for name in names)]
        bounds = zip(box.low[self._kept].tolist(), box.high[self._kept].tolist(), strict=True)
        self.observation_space = spaces.Tuple(spaces.Box(*pair, (), np.float64) for pair in bounds)

    def observation(self, observation: Any) -> tuple[float, ...]:
        """The kept numbers.

        Args:
            observation: The env's.
        """
        return tuple(observation[self._kept].tolist())
