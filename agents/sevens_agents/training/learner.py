"""A model, its games and its opponents, advanced one rollout at a time."""

import math
import warnings
from collections.abc import Sequence
from typing import Any

import numpy as np
from stable_baselines3 import DQN
from stable_baselines3.common.utils import set_random_seed
from threadpoolctl import ThreadpoolController

from sevens.core import available_cores, threads_asked_for
from sevens.gym.vector_env import SevensVectorEnv, simulator_of
from sevens_agents.loading import load
from sevens_agents.policies.agent import Agent
from sevens_agents.policies.network import NetworkAgent
from sevens_agents.runtime.threads import torch_threads
from sevens_agents.training.algorithms import export_agent, make_model, schedule
from sevens_agents.training.config import Config
from sevens_agents.training.env import TrainingEnv
from sevens_agents.training.league import League
from sevens_agents.training.warm_start import imitate

DEFAULT_THREADS = 4  # networks this small gain nothing from more
LOSSES = ("loss", "value_loss", "entropy_loss", "approx_kl", "explained_variance")

# What a run's seed is branched into. None is a seed that a user would give to `evaluate`.
DEALS, SELECTION, ROLLOUTS = range(3)


def derived_seed(seed: int, purpose: int, step: int = 0) -> int:
    return int(np.random.SeedSequence([purpose, step, seed]).generate_state(1, np.uint64)[0])


def load_agents(names: Sequence[str], config: Config) -> list[Agent]:
    # `load_config` has refused any name that runs code and was not trusted.
    return [load(name, config.rules, trust=True) for name in names]


class Learner:
    """Each rollout's random numbers come from the seed and the step, so none need be stored."""

    def __init__(self, config: Config, opponents: Sequence[Agent] | None = None) -> None:
        """`opponents` stand in for the config's."""
        self.config = config
        asked = config.threads or threads_asked_for()
        self._threads = asked or min(available_cores(), DEFAULT_THREADS)
        self._thread_pools = ThreadpoolController()
        names = config.opponents + config.league.members * config.self_play
        opponents = opponents or load_agents(list(dict.fromkeys(names)), config)
        # The log lets a checkpoint hold the games under way as their moves.
        envs = SevensVectorEnv(
            config.rules,
            config.envs,
            opponent=opponents,
            log_moves=True,
            threads=1,
            observation=config.observation,
        )
        self.env, self.simulator = TrainingEnv(envs, config.remove_luck), simulator_of(envs)
        set_random_seed(derived_seed(config.seed, ROLLOUTS) % 2**32)
        with torch_threads(self._threads):
            self.model = make_model(config, self.env)

        self.warm_steps = config.warm_steps
        self._teacher = (
            load_agents([config.warm_start.teacher], config)[0] if self.warm_steps else None
        )
        if self._teacher:
            self.simulator.admit(self._teacher)
        self.league = None
        if config.self_play:
            named = len(set(config.opponents))
            self.league = League(config.league, opponents, named, self.agent("latest"))
            self.env.league = self.league
            self.seat_league()
        self.env.seed(derived_seed(config.seed, DEALS))
        self.show_games(self.env.reset())

    @property
    def step(self) -> int:
        return self.model.num_timesteps

    @property
    def finished(self) -> bool:
        return self.step >= self.config.steps

    def agent(self, name: str) -> NetworkAgent:
        return export_agent(self.model, self.config, name)

    def seat_league(self) -> None:
        if self.league:
            self.env.envs.set_opponent(self.league.players, self.league.odds.tolist())

    def show_games(self, observations: Any) -> None:
        """Tell the model where its games stand, so that `learn` does not reset them."""
        self.model._last_obs = observations
        self.model._last_episode_starts = self.simulator.game_states["steps"] == 0

    def advance(self) -> dict[str, float]:
        """Play one rollout and learn from it. Returns figures for the log."""
        # Opponents' networks run on NumPy, whose idle threads would spin on torch's cores.
        with torch_threads(self._threads), self._thread_pools.limit(limits=1, user_api="blas"):
            return self._advance()

    def _advance(self) -> dict[str, float]:
        config, model, start = self.config, self.model, self.step
        seed = derived_seed(config.seed, ROLLOUTS, start + 1)
        set_random_seed(seed % 2**32)
        model.action_space.seed(seed)
        self.simulator.rng = np.random.default_rng(seed)
        if self.league:
            self.league.latest.layers = self.agent("latest").layers
        self.env.returns.clear()

        warming = start < self.warm_steps
        remaining = (self.warm_steps if warming else config.steps) - start
        length = min(config.rollout_steps, math.ceil(remaining / config.envs))
        done = max(start - self.warm_steps, 0) / (config.steps - self.warm_steps)
        schedule(model, config, done, length)
        if warming and self._teacher and not isinstance(model, DQN):
            share = start / self.warm_steps
            loss = imitate(model, self.env, self.simulator, self._teacher, config.warm_start, share)
            figures = {"imitation_loss": loss}
        else:
            with warnings.catch_warnings():
                warnings.filterwarnings("ignore", "a masked action")  # expected without masks
                model.learn(length * config.envs, reset_num_timesteps=False, log_interval=None)  # type: ignore[arg-type]
            logged = model.logger.name_to_value
            figures = {n: float(logged[f"train/{n}"]) for n in LOSSES if f"train/{n}" in logged}
            figures["learning_rate"] = model.lr_schedule(1)

        if self.league and not warming and crossed(start, self.step, config.league.snapshot_every):
            self.league.add_snapshot(self.agent(f"step {self.step}"))
            self.seat_league()
        if self.env.returns:
            figures["episode_reward"] = float(np.mean(self.env.returns))
        return {name: value for name, value in figures.items() if math.isfinite(value)}


def crossed(before: int, after: int, every: int) -> bool:
    return before // every != after // every
