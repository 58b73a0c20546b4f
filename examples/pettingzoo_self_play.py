"""Learn when to stand by self-play in PettingZoo: both seats fill one table of mean returns."""

from collections import defaultdict

import numpy as np

import sevens
import sevens_agents

env = sevens.pettingzoo_env("luckless-seven", hand_size=0, rounds_to_win=1)
FIELDS = env.rules.observation_fields
values = defaultdict(lambda: np.zeros(len(env.rules.actions)))


def key(observation):
    """The seat's total, and whether it leads an opponent who has stood."""
    return observation[FIELDS["gap"]].tobytes(), observation[FIELDS["lead"]].tobytes()


def policy(observations, masks, rng, exploration=0.0):
    estimates = np.array([values[key(observation)] for observation in observations])
    noise = rng.normal(0, exploration + 1e-6, estimates.shape)
    return np.where(masks, estimates + noise, -np.inf).argmax(axis=1)


def score():
    return sevens_agents.evaluate(policy, env.rules, against="threshold", games=4000)[0].mean


before, rng = score(), np.random.default_rng(0)
for game in range(1500):
    env.reset(seed=game)
    choices = defaultdict(list)
    for agent in env.agent_iter():
        view, reward, terminated, truncated, info = env.last()
        if terminated or truncated:
            for row, action in choices[agent]:
                row[action] += 0.03 * (reward - row[action])
            env.step(None)
        else:
            (action,) = policy([view["observation"]], [view["action_mask"]], rng, exploration=0.2)
            choices[agent].append((values[key(view["observation"])], action))
            env.step(action)
print(f"self-play: mean return {before:+.3f} before, {score():+.3f} after")
