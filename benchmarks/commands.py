"""Whole commands, start-up included."""

import functools
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from stepping import IDS, single
from timing import Spread, duration, in_turns, print_table, ratio

SCRIPTED = "evaluate heuristic --game luckless-seven --against threshold --games"


def sevens(arguments: str) -> None:
    command = [sys.executable, "-m", "sevens_agents", *arguments.split()]
    subprocess.run(command, check=True, capture_output=True)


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


FIRST_STEP = "import gymnasium, sevens; env = gymnasium.make('{}'); env.reset(); env.step(0)"


def cold(command: list[str], until: str | None = None) -> float:
    """The seconds to a command's end, or to a line that starts so, with no kernel cached."""
    with tempfile.TemporaryDirectory() as folder:
        started, environment = time.perf_counter(), os.environ | {"NUMBA_CACHE_DIR": folder}
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
        with subprocess.Popen(command, cwd=folder, env=environment, text=True, **pipes) as process:
            found = any(until and line.startswith(until) for line in process.stdout)
            seconds = time.perf_counter() - started
            if found:
                process.kill()
        assert found if until else process.returncode == 0
        return seconds


def first_run() -> None:
    measures = {}
    for env_id, preset in zip(IDS, ("luckless-seven", "seven-and-a-half"), strict=False):
        step = [sys.executable, "-c", FIRST_STEP.format(env_id)]
        train = [sys.executable, "-m", "sevens_agents", "train", preset, "--out", "run"]
        measures[f"the first step of {env_id}"] = functools.partial(cold, step)
        measures[f"sevens train {preset}"] = functools.partial(cold, train, "step")
    samples = in_turns(measures, 3, warm_up=False)
    rows = [[name, f"{Spread.of(seconds):.1f}"] for name, seconds in samples.items()]
    print_table(["with nothing cached", "seconds"], rows)
