"""`sevens evaluate` as a whole command, start-up included."""

import subprocess
import sys
from pathlib import Path

from stepping import single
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
