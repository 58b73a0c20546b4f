"""Train Stable-Baselines3's PPO and sb3-contrib's MaskablePPO on the native batch."""

import warnings

import numpy as np
from sb3_contrib import MaskablePPO
from stable_baselines3 import PPO

import sevens
import sevens_agents

OPTIONS = {"rounds_to_win": 1, "pool": ["+3", "-3", "+-1", "+-2"], "side_deck_size": 4}
RULES = sevens.Rules("luckless-seven", **OPTIONS)


def score(model):
    def policy(observations, masks, rng):
        if isinstance(model, MaskablePPO):
            return model.predict(observations, action_masks=masks)[0]
        actions = model.predict(observations)[0]
        # As in the env, the first legal action stands in for a masked one.
        return np.where(masks[np.arange(len(masks)), actions], actions, masks.argmax(axis=1))

    return sevens_agents.evaluate(policy, RULES, against="threshold", games=4000)[0].mean


warnings.filterwarnings("ignore", "a masked action")  # plain PPO knows nothing of masks
for algorithm in (PPO, MaskablePPO):
    envs = sevens.sb3_vec_env("sevens/LucklessSeven-v0", 256, opponent="threshold", **OPTIONS)
    model = algorithm(
        "MlpPolicy", envs, n_steps=16, batch_size=512, n_epochs=2, learning_rate=3e-3, seed=0
    )
    before = score(model)
    model.learn(120_000)
    print(f"{algorithm.__name__}: mean return {before:+.3f} before, {score(model):+.3f} after")
