"""How an agent does against others: mean return, its interval, and what explains it."""

import dataclasses
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from sevens.engine.records import BASELINES
from sevens.errors import SevensError
from sevens.rules import Rules, engine_of
from sevens.validation import MAX_SEED, whole_number
from sevens_agents.agent import Agent
from sevens_agents.evaluation.intervals import RunningMean
from sevens_agents.evaluation.matches import deals_for, play_deals
from sevens_agents.loading import load, rules_of

FORMAT_VERSION = 1
DEFAULT_GAMES = 20_000
MAX_GAMES = 10**10

# Called with the games just played.
Progress = Callable[[int], object]


@dataclass(frozen=True)
class Result:
    """An agent in one seat, with copies of the opponent in the others."""

    agent: str
    opponent: str
    games: int
    mean: float
    low: float
    high: float
    win_rate: float  # games with a return above zero
    loss_rate: float
    truncated: int  # games stopped at the move limit, and scored as they stood
    statistics: dict[str, float | None]


@dataclass(frozen=True)
class Evaluation(Sequence[Result]):
    """A result for each opponent. It is also a sequence of them."""

    rules: Rules
    seed: int
    greedy: bool
    results: tuple[Result, ...]

    def __len__(self) -> int:
        return len(self.results)

    def __getitem__(self, index: Any) -> Any:
        return self.results[index]

    def __iter__(self) -> Iterator[Result]:
        return iter(self.results)

    def to_dict(self) -> dict[str, Any]:
        """What `sevens evaluate --json` writes."""
        return {
            "format_version": FORMAT_VERSION,
            "game": self.rules.name,
            "options": self.rules.to_dict(),
            "seed": self.seed,
            "greedy": self.greedy,
            "results": [dataclasses.asdict(result) for result in self.results],
        }


def evaluate(
    agent: Any,
    rules: Rules | None = None,
    *,
    against: Any = BASELINES,
    games: int = DEFAULT_GAMES,
    seed: int = 0,
    greedy: bool = False,
    max_moves: int | None = None,
    trust: bool = False,
    progress: Progress | None = None,
) -> Evaluation:
    """Score an agent against each opponent; all are anything that `load` takes.

    `rules` defaults to those of a run or an agent file. Each deal is played once from every seat,
    so `games` is rounded up to whole deals. `greedy` applies to the agent, not its opponents.
    """
    games = whole_number("games", games, 1, MAX_GAMES)
    seed = whole_number("seed", seed, 0, MAX_SEED)
    rules = rules or rules_of(agent)
    if rules is None:
        raise SevensError("this agent does not know its game: pass rules, such as state.rules")
    player = load(agent, rules, trust=trust)
    player = player.as_greedy() if greedy else player
    sources = against if isinstance(against, list | tuple) else [against]
    opponents = [load(source, rules, trust=trust) for source in sources]
    if not opponents:
        raise SevensError("against is empty: name at least one opponent")
    results = tuple(
        score(player, opponent, rules, games, seed, max_moves=max_moves, progress=progress)
        for opponent in opponents
    )
    return Evaluation(rules, seed, greedy, results)


def score(
    agent: Agent,
    opponent: Agent,
    rules: Rules,
    games: int,
    seed: int,
    *,
    max_moves: int | None = None,
    progress: Progress | None = None,
) -> Result:
    deals = deals_for(rules, games)
    # The games of a deal share their cards, so the deal, not the game, is the independent sample.
    deal_means = RunningMean()
    counts: Counter[str] = Counter()
    for played in play_deals(agent, opponent, rules, deals, seed, max_moves=max_moves):
        deal_means.add(played.returns.reshape(-1, rules.seats).mean(axis=1))
        counts.update({name: int(values.sum()) for name, values in played.tallies().items()})
        counts.update(
            games=played.table.size,
            games_won=int((played.returns > 0).sum()),
            games_lost=int((played.returns < 0).sum()),
            truncated=int(played.table.slots["cut_short"].sum()),
        )
        if progress:
            progress(played.table.size)

    def rate(count: str, per: str | None) -> float | None:
        return counts[count] / counts[per or "games"] if counts[per or "games"] else None

    low, high = deal_means.interval()
    return Result(
        agent=agent.name,
        opponent=opponent.name,
        games=counts["games"],
        mean=deal_means.mean,
        low=low,
        high=high,
        win_rate=counts["games_won"] / counts["games"],
        loss_rate=counts["games_lost"] / counts["games"],
        truncated=counts["truncated"],
        statistics={s.name: rate(s.count, s.per) for s in engine_of(rules).game.STATISTICS},
    )
