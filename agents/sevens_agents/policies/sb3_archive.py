"""A model that Stable-Baselines3 saved, playing as it did in training. Loading one unpickles it."""

import copy
import inspect
import warnings
from pathlib import Path
from typing import Any

import numpy as np
import torch
from gymnasium import spaces
from sb3_contrib.common.maskable.policies import MaskableActorCriticPolicy
from sb3_contrib.common.recurrent.policies import RecurrentActorCriticPolicy
from stable_baselines3.common.save_util import load_from_zip_file

from sevens.core import Floats, Masks
from sevens.core.players import blamed_on
from sevens.core.rules import Rules
from sevens.errors import SevensError, brief
from sevens_agents.policies.agent import ActionAgent, Agent, replace_masked
from sevens_agents.policies.sb3_statistics import statistics_for

_NO_MEMORY = "and Sevens keeps no memory for an agent between decisions, so it cannot be scored"
_OWN_POLICY = "apply its wrappers in a policy of your own, and name that as module:attr"


class ArchiveAgent(ActionAgent):
    """Only a policy that was trained with masks is given them."""

    def __init__(self, path: Path, name: str, vecnormalize: Path | str | None = None) -> None:
        self.name, self._greedy = name, False
        try:
            data, parameters, _ = load_from_zip_file(path, device="cpu")
            assert data is not None, "it has no data entry"
            self._policy = _build_policy(data, parameters["policy"])
        except Exception as error:
            raise SevensError(f"{path} is not a usable Stable-Baselines3 model: {error}") from error
        if isinstance(self._policy, RecurrentActorCriticPolicy):
            raise SevensError(
                f"{path} is a recurrent model, {_NO_MEMORY}: train one without an LSTM"
            )
        observations, actions = self._policy.observation_space, self._policy.action_space
        if not (isinstance(observations, spaces.Box) and isinstance(actions, spaces.Discrete)):
            raise SevensError(
                f"{path} was trained on {type(observations).__name__} observations and "
                f"{type(actions).__name__} actions, not an env's Box and Discrete: {_OWN_POLICY}"
            )
        self._statistics = statistics_for(path, data, vecnormalize)

    def check_rules(self, rules: Rules) -> None:
        ours, theirs = rules.observation_space(), self._policy.observation_space
        model, actions = f"the model {brief(self.name)}", int(self._policy.action_space.n)
        if (theirs.shape, actions) != (ours.shape, len(rules.actions)):
            frames, rest = divmod(theirs.low.size, ours.low.size)
            if frames > 1 and not rest and actions == len(rules.actions):
                raise SevensError(
                    f"{model} was trained on stacks of {frames} observations, {_NO_MEMORY}: "
                    "train one without frame stacking"
                )
            raise SevensError(
                f"{model} has observations of shape {theirs.shape} and {actions} actions, but "
                f"{rules!r} has {ours.shape} and {len(rules.actions)}: "
                "give the game and options that it was trained on"
            )
        if not theirs.is_bounded():
            raise SevensError(
                f"{model} was trained under a wrapper that changes observations, such as "
                f"NormalizeObservation: {_OWN_POLICY}"
            )
        if not np.allclose([theirs.low, theirs.high], [ours.low, ours.high]):
            warnings.warn(
                f"{model} was trained on observations with other bounds than those of {rules!r}: "
                "under other options, or under a wrapper that is not applied here",
                stacklevel=2,
            )

    def as_greedy(self) -> Agent:
        """SB3's `deterministic=True`, which picks an action before a masked one is replaced."""
        twin = copy.copy(self)
        twin._greedy = True
        return twin

    def action_probabilities(self, observations: Floats, masks: Masks) -> Floats:
        policy = self._policy
        inputs: Any = observations
        if self._statistics:
            inputs = self._statistics.normalize_obs(observations)
        maskable = isinstance(policy, MaskableActorCriticPolicy)
        with blamed_on(self.name), torch.no_grad():
            if hasattr(policy, "get_distribution"):
                logits = policy.get_distribution(torch.as_tensor(inputs)).distribution.logits
                if maskable:
                    logits = logits.masked_fill(torch.as_tensor(masks == 0), -np.inf)
                if not self._greedy:
                    return replace_masked(logits.softmax(dim=1).numpy(), masks)
                actions = logits.argmax(dim=1).numpy()
            else:
                actions, _ = policy.predict(inputs, deterministic=True)
        chosen = np.arange(masks.shape[1]) == actions[:, None]
        return replace_masked(chosen.astype(np.float32), masks)


def _build_policy(data: dict[str, Any], weights: Any) -> Any:
    """Not by the algorithm's own `load`, which would reseed every global random stream."""
    kind, arguments = data["policy_class"], dict(data["policy_kwargs"])
    if hasattr(kind, "get_distribution") or "lr_schedule" in inspect.signature(kind).parameters:
        schedule: tuple[Any, ...] = (lambda progress: 0.0,)
    else:
        schedule = ()  # ARS has no learning rate
    with torch.random.fork_rng(devices=[]):
        policy = kind(data["observation_space"], data["action_space"], *schedule, **arguments)
    policy.load_state_dict(weights)
    policy.set_training_mode(False)
    if not all(parameter.isfinite().all() for parameter in policy.parameters()):
        raise ValueError("its weights are not all finite; training may have diverged")
    return policy
