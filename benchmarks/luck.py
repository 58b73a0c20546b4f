"""What the luck correction gains, and how often intervals cover the truth.

python benchmarks/luck.py gains [--games N] [--agent FILE]...
python benchmarks/luck.py coverage [--runs N]
"""

import argparse
from collections.abc import Iterator
from statistics import fmean

from sevens import Rules
from sevens.games import BUILT_IN
from sevens_agents import evaluate
from sevens_agents.cli.common import print_table
from sevens_agents.loading import rules_of

SCRIPTED = [("heuristic", "threshold"), ("threshold", "random"), ("heuristic", "random")]
PLANNED = [("expert", "heuristic"), ("heuristic", "expert")]
COVERAGE_GAMES = (8, 60, 400)
TRUTH_GAMES = 40_000


def gains(rules: Rules, matches: list[tuple[str, str]], games: int) -> Iterator[list[str]]:
    for agent, opponent in matches:
        evaluate(agent, rules, against=opponent, games=1)  # loads kernels and plans
        raw, corrected = (
            evaluate(agent, rules, against=opponent, games=games, correct_luck=on)[0]
            for on in (False, True)
        )
        gain = corrected.gain_per_game or 0
        yield [
            f"{agent} v {opponent}",
            *(f"{r.mean:+.4f} +/- {r.high - r.mean:.4f}" for r in (raw, corrected)),
            f"{raw.gain_per_game or 0:.1f}",
            f"{gain:.1f}",
            f"{gain * raw.cpu_seconds / corrected.cpu_seconds:.1f}",
        ]


def coverage(rules: Rules, runs: int) -> Iterator[list[str]]:
    for agent, opponent in SCRIPTED[:2]:
        truth = evaluate(agent, rules, against=opponent, games=TRUTH_GAMES, seed=runs)[0].mean
        row = [f"{agent} v {opponent}"]
        for games in COVERAGE_GAMES:
            results = [
                evaluate(agent, rules, against=opponent, games=games, seed=seed)[0]
                for seed in range(runs)
            ]
            raw = fmean(result.raw_low <= truth <= result.raw_high for result in results)
            corrected = fmean(result.low <= truth <= result.high for result in results)
            row.append(f"{raw:.1%} / {corrected:.1%}")
        yield row


def main() -> None:
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("measure", choices=["gains", "coverage"])
    parser.add_argument("--games", type=int, default=20_000)
    parser.add_argument("--agent", action="append", default=[], help="to play against heuristic")
    parser.add_argument("--runs", type=int, default=400)
    arguments = parser.parse_args()
    for rules in map(Rules, BUILT_IN):
        if arguments.measure == "gains":
            own = [(name, "heuristic") for name in arguments.agent if rules_of(name) == rules]
            header = ["match", "raw", "corrected", "pairing alone", "per game", "per second"]
            rows = gains(rules, SCRIPTED + PLANNED + own, arguments.games)
        else:
            header = ["raw / corrected", *(f"{games} games" for games in COVERAGE_GAMES)]
            rows = coverage(rules, arguments.runs)
        print_table(rules.name, header, rows)


if __name__ == "__main__":
    main()
