"""Strength against wall-clock time for the default presets: docs/images/strength.png."""

import csv
import tempfile
from pathlib import Path

from commands import GAMES, TRAINING_STEPS, our_training, sevens
from matplotlib.figure import Figure
from timing import duration, print_table

import sevens_agents

PICTURE = Path(__file__).resolve().parent.parent / "docs" / "images" / "strength.png"
SEEDS = (0, 1, 2)
# What `sevens train` does by default, but for smaller and more frequent evaluations.
CHECKS = "--set evaluation.every=250000 --set evaluation.games=4000"
GOALS = {"luckless-seven": (0.2, "mean return"), "seven-and-a-half": (0.0, "mean return, chips")}


def strength() -> None:
    figure, rows = Figure(figsize=(10, 3.8), layout="constrained"), []
    for game, axes in zip(GAMES, figure.subplots(1, 2), strict=True):
        our_training(game, 2048)  # compiles
        for seed in SEEDS:
            with tempfile.TemporaryDirectory() as run:
                command = (
                    f"train {game} --out {run} --steps {TRAINING_STEPS} --seed {seed} {CHECKS}"
                )
                seconds = duration(lambda command=command: sevens(command))()
                with (Path(run) / "progress.csv").open() as file:
                    curve = [
                        (float(r["seconds"]), float(r["eval/score"])) for r in csv.DictReader(file)
                    ]
                (score,) = sevens_agents.evaluate(run, against="heuristic", games=100_000)
            axes.plot(*zip(*curve, strict=True), marker="o", markersize=3, label=f"seed {seed}")
            interval = f"{score.mean:+.3f} ({score.low:+.3f} to {score.high:+.3f})"
            rows.append([game, str(seed), f"{seconds:.0f}", interval])
        goal, unit = GOALS[game]
        axes.axhline(goal, color="grey", linestyle="--", linewidth=1)
        axes.set(title=game, xlabel="seconds", ylabel=f"{unit}, against heuristic", xlim=0)
        axes.grid(alpha=0.3)
        axes.legend(loc="lower right")
    figure.savefig(PICTURE, dpi=110)
    print_table(["preset", "seed", "seconds", "against `heuristic`, 95% interval"], rows)
