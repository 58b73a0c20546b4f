"""The native vector env as a batched TorchRL env."""

from typing import Any

import gymnasium
import numpy as np
import torch
from tensordict import TensorDict, TensorDictBase
from torchrl.data import Binary, Bounded, Categorical, Composite, Unbounded
from torchrl.envs import ActionMask, EnvBase, TransformedEnv

from sevens.engine.records import Floats
from sevens.errors import SevensError
from sevens.vector_env import SevensVectorEnv

_ENDINGS = ("done", "terminated", "truncated")


def masked_env(envs: gymnasium.vector.VectorEnv[Any, Any, Any]) -> Any:
    """With `ActionMask`, TorchRL's own random actions are legal too."""
    if not isinstance(envs, SevensVectorEnv):
        raise SevensError("this adapter needs the native vector env of a sevens/ id")
    if envs.metadata["autoreset_mode"] != gymnasium.vector.AutoresetMode.NEXT_STEP:
        raise SevensError("TorchRL resets ended games itself: leave autoreset_mode out")
    return TransformedEnv(SevensTorchEnv(envs), ActionMask())


class SevensTorchEnv(EnvBase):  # type: ignore[misc]
    """Its entries are `observation`, `action_mask` and `illegal_action`."""

    def __init__(self, envs: SevensVectorEnv) -> None:
        size, actions = envs.num_envs, len(envs.rules.actions)
        super().__init__(batch_size=(size,), device="cpu")
        self.envs, self.rules = envs, envs.rules
        self._next_seed: int | None = None
        space = envs.rules.observation_space()
        low, high = (torch.tensor(bound).expand(size, -1) for bound in (space.low, space.high))
        self.observation_spec = Composite(
            observation=Bounded(low, high, low.shape, dtype=torch.float32),
            action_mask=Binary(shape=(size, actions), dtype=torch.bool),
            illegal_action=Binary(shape=(size, 1), dtype=torch.bool),
            shape=(size,),
        )
        self.action_spec = Categorical(actions, (size,))
        self.reward_spec = Unbounded((size, 1), dtype=torch.float32)
        self.done_spec = Composite(
            {name: Categorical(2, (size, 1), dtype=torch.bool) for name in _ENDINGS}, shape=(size,)
        )

    def _set_seed(self, seed: int | None) -> None:
        self._next_seed = seed

    def _reset(self, tensordict: TensorDictBase | None = None, **unused: Any) -> TensorDictBase:
        chosen = None if tensordict is None else tensordict.get("_reset", None)
        if chosen is None or chosen.all():
            observations, info = self.envs.reset(seed=self._next_seed)
            self._next_seed = None
        else:
            observations, info = self.envs.reset(options={"reset_mask": chosen.numpy().ravel()})
        running = np.zeros((len(observations), 1), bool)
        return self._entries(observations, info, **{name: running.copy() for name in _ENDINGS})

    def _step(self, tensordict: TensorDictBase) -> TensorDictBase:
        actions = tensordict["action"].numpy(force=True)
        observations, rewards, terminated, truncated, info = self.envs.step(actions)
        return self._entries(
            observations,
            info,
            reward=rewards.astype(np.float32)[:, None],
            done=(terminated | truncated)[:, None],
            terminated=terminated[:, None],
            truncated=truncated[:, None],
        )

    def _entries(self, observations: Floats, info: dict[str, Any], **more: Any) -> TensorDictBase:
        arrays = more | {
            "observation": observations,
            "action_mask": info["action_mask"].astype(bool),
            "illegal_action": info["illegal_action"][:, None],
        }
        tensors = {name: torch.from_numpy(array) for name, array in arrays.items()}
        return TensorDict(tensors, self.batch_size, device=self.device)

    def close(self, *, raise_if_closed: bool = True) -> None:
        self.envs.close()
        super().close(raise_if_closed=raise_if_closed)
