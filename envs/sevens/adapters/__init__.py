"""The games in other libraries' shapes. Each library is imported only when asked for."""

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from sevens.adapters.sb3 import SevensVecEnv


def sb3_vec_env(env_id: str, num_envs: int, /, **arguments: Any) -> "SevensVecEnv":
    """The native batch as a Stable-Baselines3 `VecEnv`. It takes `make_vec`'s arguments."""
    import gymnasium

    from sevens.adapters.sb3 import SevensVecEnv

    return SevensVecEnv(gymnasium.make_vec(env_id, num_envs, **arguments))
