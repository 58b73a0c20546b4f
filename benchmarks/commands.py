"""Whole commands, start-up included, against their peers."""

import subprocess
import sys
import tempfile
import time
from pathlib import Path

from stepping import single
from timing import Spread, duration, in_turns, print_table, ratio

GAMES = ("luckless-seven", "seven-and-a-half")
TRAINING_STEPS = 3_000_000  # the presets'
SCRIPTED = "evaluate heuristic --game luckless-seven --against threshold --games"


def sevens(arguments: str) -> None:
    command = [sys.executable, "-m", "sevens_agents", *arguments.split()]
    subprocess.run(command, check=True, capture_output=True)


def our_training(preset: str, steps: int = TRAINING_STEPS) -> float:
    with tempfile.TemporaryDirectory() as folder:
        return steps / duration(lambda: sevens(f"train {preset} --out {folder} --steps {steps}"))()


def sb3_blackjack() -> float:
    """One whole rollout and update of PPO at its defaults, leaving out its start-up."""
    import gymnasium
    from stable_baselines3 import PPO
    from stable_baselines3.common.env_util import make_vec_env

    # SB3 takes no Tuple space.
    envs = make_vec_env("Blackjack-v1", 256, wrapper_class=gymnasium.wrappers.FlattenObservation)
    model = PPO("MlpPolicy", envs, seed=0)
    started = time.perf_counter()
    model.learn(1)
    return model.num_timesteps / (time.perf_counter() - started)


def training(runs: int = 3) -> None:
    for game in GAMES:
        our_training(game, 2048)  # compiles
    ours = {f"sevens train {game}": lambda game=game: our_training(game) for game in GAMES}
    peer = "SB3's PPO on 256 Blackjack-v1"
    samples = in_turns(ours | {peer: sb3_blackjack}, runs, warm_up=False)
    rows = [
        [name, f"{Spread.of(rates):,.0f}", f"{ratio(rates, samples[peer]):.1f}"]
        for name, rates in samples.items()
    ]
    print_table(["training", "steps a second", "times the peer"], rows)


def evaluation_peak(games: int) -> float:
    script = (
        "import atexit, sys, memory; from sevens_agents.cli import main;"
        "atexit.register(lambda: print(memory.peak_resident())); main(sys.argv[1:])"
    )
    command = [sys.executable, "-c", script, *SCRIPTED.split(), str(games)]
    done = subprocess.run(command, check=True, capture_output=True, cwd=Path(__file__).parent)
    return int(done.stdout.split()[-1]) / 2**20


def evaluation() -> None:
    ours, peer = "a million scripted matches", "200,000 steps of Blackjack-v1"
    sevens(f"{SCRIPTED} 1000000")  # compiles
    measures = {
        ours: duration(lambda: sevens(f"{SCRIPTED} 1000000")),
        peer: duration(single("Blackjack-v1", 200_000)),
    }
    samples = in_turns(measures, 3, warm_up=False)
    rows = [
        [name, f"{Spread.of(seconds):.1f}", f"{ratio(seconds, samples[peer]):.2f}"]
        for name, seconds in samples.items()
    ]
    print_table(["work", "seconds", "share of the peer's time"], rows)
    rows = [[f"{games:,}", f"{evaluation_peak(games):.0f}"] for games in (300_000, 3_000_000)]
    print_table(["matches evaluated", "peak memory, MiB"], rows)
