"""A model that Stable-Baselines3 saved, as an agent. Loading one unpickles it."""

from pathlib import Path
from typing import Any

import numpy as np
import torch
from stable_baselines3.common.save_util import load_from_zip_file

from sevens.engine.records import Floats, Masks
from sevens.errors import SevensError, brief
from sevens.rules import Rules
from sevens_agents.agent import ActionAgent


class ArchiveAgent(ActionAgent):
    """The policy of MaskablePPO, PPO, A2C or DQN, restricted to the legal actions."""

    def __init__(self, path: Path, name: str) -> None:
        self.name = name
        try:
            data, parameters, _ = load_from_zip_file(path, device="cpu")
            assert data is not None, "it has no data entry"
            # Not the algorithm's own `load`, which would reseed every global random stream.
            with torch.random.fork_rng(devices=[]):
                self._policy: Any = data["policy_class"](
                    data["observation_space"],
                    data["action_space"],
                    lambda progress: 0.0,
                    **data["policy_kwargs"],
                )
            self._policy.load_state_dict(parameters["policy"])
            self._shape = self._policy.observation_space.shape, int(self._policy.action_space.n)
        except Exception as error:
            raise SevensError(f"{path} is not a usable Stable-Baselines3 model: {error}") from error
        self._policy.set_training_mode(False)

    def check_rules(self, rules: Rules) -> None:
        wanted = rules.observation_space().shape, len(rules.actions)
        if self._shape != wanted:
            raise SevensError(
                f"the model {brief(self.name)} has observations of shape {self._shape[0]} and "
                f"{self._shape[1]} actions, but {rules!r} has {wanted[0]} and {wanted[1]}: "
                "give the game and options that it was trained on"
            )

    def action_probabilities(self, observations: Floats, masks: Masks) -> Floats:
        inputs, masked = torch.as_tensor(observations), torch.as_tensor(masks == 0)
        with torch.no_grad():
            if hasattr(self._policy, "q_net"):
                best = self._policy.q_net(inputs).masked_fill(masked, -np.inf).argmax(dim=1)
                odds = torch.nn.functional.one_hot(best, masks.shape[1]).float()
            else:
                logits = self._policy.get_distribution(inputs).distribution.logits
                odds = logits.masked_fill(masked, -np.inf).softmax(dim=1)
        return odds.numpy()
