"""`sevens train` on three seeds: its speed against SB3's PPO, and docs/images/strength.png."""

import csv
import tempfile
import time
from pathlib import Path

import gymnasium
from matplotlib.figure import Figure

import sevens_agents
from commands import sevens
from timing import Spread, duration, print_table, ratio

PICTURE = Path(__file__).resolve().parent.parent / "docs" / "images" / "strength.png"
SEEDS, STEPS = (0, 1, 2), 3_000_000
UNITS = {"luckless-seven": "mean return", "seven-and-a-half": "mean return, chips"}
PEER = "SB3's PPO on 256 Blackjack-v1"


def sb3_blackjack() -> float:
    """Steps a second, leaving out its start-up."""
    from stable_baselines3 import PPO
    from stable_baselines3.common.env_util import make_vec_env

    # SB3 takes no Tuple space.
    envs = make_vec_env("Blackjack-v1", 256, wrapper_class=gymnasium.wrappers.FlattenObservation)
    # All defaults but the rollout's length, which sets how long this takes and not the work a step.
    model = PPO("MlpPolicy", envs, n_steps=128, seed=0)
    started = time.perf_counter()
    model.learn(1)
    return model.num_timesteps / (time.perf_counter() - started)


def train(game: str, seed: int, steps: int, run: str) -> float:
    return duration(lambda: sevens(f"train {game} --out {run} --steps {steps} --seed {seed}"))()


def curve(run: str) -> tuple[list[float], list[float]]:
    with (Path(run) / "progress.csv").open() as file:
        rows = list(csv.DictReader(file))
    return [float(row["seconds"]) for row in rows], [float(row["eval/score"]) for row in rows]


def training() -> None:
    figure = Figure(figsize=(10, 3.8), layout="constrained")
    panels = dict(zip(UNITS, figure.subplots(1, 2), strict=True))
    rates, scores = {name: [] for name in (*UNITS, PEER)}, []
    with tempfile.TemporaryDirectory() as folder:
        for game in UNITS:
            train(game, 0, 4096, f"{folder}/{game}")  # compiles
        for seed in SEEDS:
            rates[PEER].append(sb3_blackjack())
            for game, axes in panels.items():
                run = f"{folder}/{game}-{seed}"
                seconds = train(game, seed, STEPS, run)
                rates[game].append(STEPS / seconds)
                axes.plot(*curve(run), marker="o", markersize=3, label=f"seed {seed}")
                (score,) = sevens_agents.evaluate(run, against="heuristic")
                interval = f"{score.mean:+.3f} ({score.low:+.3f} to {score.high:+.3f})"
                scores.append([game, str(seed), f"{seconds:.0f}", interval])

    for game, unit in UNITS.items():
        panels[game].set(title=game, xlabel="seconds", ylabel=f"{unit}, against heuristic", xlim=0)
        panels[game].grid(alpha=0.3)
        panels[game].legend(loc="center right")
    figure.savefig(PICTURE, dpi=110)
    rows = [
        [name, f"{Spread.of(samples):,.0f}", f"{ratio(samples, rates[PEER]):.1f}"]
        for name, samples in rates.items()
    ]
    print_table(["training", "steps a second", "times the peer"], rows)
    print_table(["preset", "seed", "seconds", "against `heuristic`, 95% interval"], sorted(scores))
