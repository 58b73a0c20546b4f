"""Write a batched policy, seat it as the opponent in an env, and score it."""

import gymnasium
import numpy as np

import sevens
import sevens_agents

RULES = sevens.Rules("luckless-seven")
END, STAND = RULES.actions.index("end"), RULES.actions.index("stand")
BUST_ODDS = RULES.observation_fields["bust_odds"].start


def card_counter(observations, masks, rng):
    """Stand when the next card is likely to bust. Each row is one game."""
    return np.where(observations[:, BUST_ODDS] > rng.uniform(0.4, 0.6, len(masks)), STAND, END)


# A list gives each episode one of its members.
envs = gymnasium.make_vec("sevens/LucklessSeven-v0", 500, opponent=[card_counter, "threshold"])
observations, info = envs.reset(seed=0)
envs.action_space.seed(0)
wins = games = 0
for _ in range(60):
    actions = envs.action_space.sample(tuple(info["action_mask"]))  # your learner goes here
    observations, rewards, terminated, truncated, info = envs.step(actions)
    wins, games = wins + (rewards > 0).sum(), games + terminated.sum()
print(f"random moves won {wins / games:.1%} of {games} games")

for result in sevens_agents.evaluate(card_counter, RULES, games=10_000):
    print(
        f"against {result.opponent}: {result.mean:+.3f} ({result.low:+.3f} to {result.high:+.3f})"
    )
