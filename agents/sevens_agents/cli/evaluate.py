"""`sevens evaluate`."""

import math
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from sevens_agents.cli import common
from sevens_agents.storage.files import check_writable, write_json

if TYPE_CHECKING:
    from sevens_agents.evaluation.scoring import Evaluation

GreedyOption = Annotated[
    bool, typer.Option("--greedy", help="Always make the likeliest move, and sample none.")
]
MaxMovesOption = Annotated[
    int | None, common.count_option("--max-moves", "Stop a game after this many decisions.")
]
LuckOption = Annotated[
    bool | None,
    typer.Option(
        "--correct-luck/--no-correct-luck",
        help="Take the luck of the cards out of the means, without bias. "
        "Default: on, but for over 100,000 games of two baselines, or a large game with no luck "
        "model.",
        show_default=False,
    ),
]


def command(
    agent: Annotated[str, typer.Argument(help=common.AGENT_HELP)],
    game: common.GameOption = None,
    assignments: common.SetOption = None,
    against: Annotated[
        list[str] | None,
        typer.Option(
            metavar="AGENT", help="An opponent. Repeatable. Default: the game's baselines."
        ),
    ] = None,
    games: Annotated[int, common.count_option("--games", "Games against each.")] = 20_000,
    seed: common.SeedOption = 0,
    greedy: GreedyOption = False,
    max_moves: MaxMovesOption = None,
    correct_luck: LuckOption = None,
    replays: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="Save the first few games against each as replay files."),
    ] = None,
    json: common.JsonOption = None,
    trust: common.TrustOption = False,
    vecnormalize: common.VecNormalizeOption = None,
) -> None:
    """Score an agent on paired deals, from every seat."""
    from sevens_agents.evaluation.scoring import evaluate

    rules = common.choose_rules(game, assignments, [agent, *(against or ())])
    opponents = against or rules.baselines
    check_writable(json)
    player, *others = common.with_statistics([agent, *opponents], vecnormalize, rules, trust)
    with common.progress_bar("playing", games * len(opponents)) as advance:
        evaluation = evaluate(
            player,
            rules,
            against=others,
            games=games,
            seed=seed,
            greedy=greedy,
            max_moves=max_moves,
            correct_luck=correct_luck,
            replays=replays,
            trust=trust,
            progress=advance,
        )
    title = f"{evaluation[0].agent} at {common.rules_text(rules)}, seed {seed}"
    try:
        if json:
            write_json(json, evaluation.to_dict())
    finally:  # the figures are shown even if the disk is full
        common.print_table(
            title + ", greedy" * greedy,
            ["against", *(result.opponent for result in evaluation)],
            _rows(evaluation),
        )


def decimals(width: float) -> int:
    """Enough that an interval of this width does not read as a point."""
    return 3 if width == 0 else max(3, math.ceil(-math.log10(width / 2)))


def _interval(low: float, high: float) -> str:
    places = decimals(high - low)
    return f"{low:+.{places}f} to {high:+.{places}f}"


def _times(gain: float | None) -> str:
    return "-" if gain is None else f"{gain:,.1f}x"


def _rows(evaluation: "Evaluation") -> Iterator[list[str]]:
    from sevens.core.rules import engine_of

    game = engine_of(evaluation.rules).game
    yield [f"mean return ({game.return_unit})", *(f"{r.mean:+.3f}" for r in evaluation)]
    yield ["95% interval", *(_interval(r.low, r.high) for r in evaluation)]
    if any(r.luck_corrected for r in evaluation):
        yield ["raw mean, luck left in", *(f"{r.raw_mean:+.3f}" for r in evaluation)]
        yield ["its interval", *(_interval(r.raw_low, r.raw_high) for r in evaluation)]
    yield ["gain on independent deals, per game", *(_times(r.gain_per_game) for r in evaluation)]
    yield ["and per second", *(_times(r.gain_per_second) for r in evaluation)]
    yield ["games", *(f"{r.games:,}" for r in evaluation)]
    yield ["games ended ahead", *(f"{r.win_rate:.1%}" for r in evaluation)]
    if any(r.truncated for r in evaluation):
        yield ["games stopped at the move limit", *(f"{r.truncated:,}" for r in evaluation)]
    if any(r.invalid_replies or r.opponent_invalid_replies for r in evaluation):
        counts = (f"{r.invalid_replies:,}; {r.opponent_invalid_replies:,}" for r in evaluation)
        yield ["replies that were no legal move: its own; theirs", *counts]
    for statistic in game.statistics:
        values = (r.statistics[statistic.name] for r in evaluation)
        style = ".1%" if statistic.percent else ".2f"
        yield [statistic.label, *("-" if v is None else format(v, style) for v in values)]
