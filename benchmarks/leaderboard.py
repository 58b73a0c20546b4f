"""Rewrite the tables of docs/leaderboard.md, or print a row for your own agent.

Each finished row is kept under --work, so a stopped run goes on. Remove that folder to start again.
"""

import argparse
import json
import multiprocessing
import os
import re
import sys
from pathlib import Path

# One thread a job: the figures then do not depend on the machine's cores.
os.environ["OPENBLAS_NUM_THREADS"] = "1"

import numpy as np

import sevens
import sevens_agents
from sevens.games import BUILT_IN
from sevens_agents.exploitability.exploit import trained_exploitability
from sevens_agents.storage.files import write_json
from sevens_agents.training.config import load_config
from sevens_agents.training.trainer import train

ROOT = Path(__file__).resolve().parent.parent
PAGE = ROOT / "docs" / "leaderboard.md"
SEED, GAMES_PLAYED, EXPLOIT_STEPS = 2026, 50_000, 1_000_000
YARDSTICKS = ("random", "threshold", "heuristic", "expert")
AGENTS = ("champion", "expert", "quickstart", "heuristic", "threshold", "random")
IDS = {
    env_id: ("-".join([game, *options.values()]), sevens.Rules(game, **options))
    for game, ids in BUILT_IN.items()
    for env_id, options in ids.items()
}


def measure(source: str, env_id: str) -> dict:
    rules = IDS[env_id][1]
    agent = sevens_agents.load(source, rules)
    against = [name for name in YARDSTICKS if name != source]
    results = sevens_agents.evaluate(agent, rules, against=against, games=GAMES_PLAYED, seed=SEED)
    found = trained_exploitability(
        agent, rules, EXPLOIT_STEPS, GAMES_PLAYED, SEED, lambda share: None, threads=1
    )
    return {
        **{result.opponent: [result.mean, result.low, result.high] for result in results},
        "exploitability": [found.exploitability, found.low, found.high],
        "steps": getattr(agent, "training", {}).get("steps"),
    }


def kept(work: Path, name: str, env_id: str) -> dict:
    preset = IDS[env_id][0]
    path, source = work / f"{preset}-{name}.json", name
    if not path.exists():
        if name == "quickstart":
            run = work / preset
            train(load_config(preset, ["threads=1"]), run, resume=True)
            source = str(run)
        write_json(path, measure(source, env_id))
        print(f"measured {name} on {env_id}", file=sys.stderr)
    return json.loads(path.read_text())


def figure(values: list[float] | None, env_id: str) -> str:
    if values is None:
        return "-"
    (mean, low, high), digits = values, 3 if "Luckless" in env_id else 1 if "Half" in env_id else 2
    return f"{mean:+.{digits}f} ± {(high - low) / 2:.{digits}f}"


def line(cells: list[str]) -> str:
    return f"| {' | '.join(cells)} |\n"


def row(name: str, figures: dict, env_id: str) -> str:
    scores = [figure(figures.get(column), env_id) for column in (*YARDSTICKS, "exploitability")]
    cost = f"{figures['steps'] / 1e6:.0f} M steps" if figures["steps"] else "none"
    return line([f"`{name}`", *scores, cost])


def header(cells: list[str]) -> str:
    return line(cells) + line(["---"] * len(cells))


def held_out() -> str:
    """The champions against scripts that took no part in their training or selection."""
    sys.path.append(str(ROOT / "tests"))
    from scripts import luckless_seven, sette_e_mezzo, seven_and_a_half

    modules = {"luckless-seven": luckless_seven, "seven-and-a-half": seven_and_a_half}
    modules |= dict.fromkeys(["sette-e-mezzo", "siete-y-media"], sette_e_mezzo)
    text = header(["id", "the champion against each script"])
    for env_id, (_, rules) in IDS.items():
        scripts = modules[rules.name].scripts(rules)
        results = sevens_agents.evaluate(
            "champion", rules, against=list(scripts.values()), seed=SEED
        )
        cells = (
            f"{name.lower()} {figure([r.mean, r.low, r.high], env_id)}"
            for name, r in zip(scripts, results, strict=True)
        )
        text += line([f"`{env_id}`", ", ".join(cells)])
    return text


def card_ranking(drafts: int = 20_000) -> str:
    """How often the draft champion takes each kind of card when it is on offer."""
    games = sevens.new_batch("luckless-seven", drafts, seed=SEED, deck="draft")
    champion, rng = sevens_agents.load("champion", games.rules), np.random.default_rng(SEED)
    taken, offered = np.zeros((2, len(games.rules.actions)))
    for _ in range(games.rules.options.side_deck_size):
        odds = champion.action_probabilities(games.observation, games.mask)
        taken, offered = taken + odds.sum(axis=0), offered + games.mask.sum(axis=0)
        games.step((odds / rng.exponential(size=odds.shape)).argmax(axis=1))
    rates = {games.rules.actions[a].split()[1]: taken[a] / offered[a] for a in offered.nonzero()[0]}
    cells = [
        f"{place}. `{card}` {rates[card]:.0%}"
        for place, card in enumerate(sorted(rates, key=rates.get, reverse=True), 1)
    ]
    third = -(-len(cells) // 3)
    return header(["best", "middling", "worst"]) + "".join(
        line(cells[i::third]) for i in range(third)
    )


def rewrite_page(work: Path, jobs: int) -> None:
    tasks = [(work, name, env_id) for name in reversed(AGENTS) for env_id in IDS]
    with multiprocessing.get_context("spawn").Pool(jobs) as pool:
        pool.starmap(kept, tasks, chunksize=1)
    columns = ["agent", *(f"against `{name}`" for name in YARDSTICKS), "exploitability", "training"]
    blocks = {"held-out": held_out(), "cards": card_ranking()}
    for env_id in IDS:
        rows = (row(name, kept(work, name, env_id), env_id) for name in AGENTS)
        blocks[env_id] = header(columns) + "".join(rows)
    block = re.compile(r"(<!-- generated: (\S+) -->\n).*?(<!-- end -->)", re.DOTALL)
    PAGE.write_text(
        block.sub(lambda found: found[1] + blocks[found[2]] + found[3], PAGE.read_text())
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--agent", help="a run folder, an agent file or module:attr")
    parser.add_argument("--id", choices=IDS, default=next(iter(IDS)), help="the id for --agent")
    parser.add_argument("--work", type=Path, default=ROOT / "runs" / "leaderboard")
    parser.add_argument("--jobs", type=int, default=2)
    arguments = parser.parse_args()
    try:
        if arguments.agent:
            print(
                row(arguments.agent, measure(arguments.agent, arguments.id), arguments.id), end=""
            )
        else:
            rewrite_page(arguments.work, arguments.jobs)
    except sevens.SevensError as error:
        sys.exit(f"error: {error}")
