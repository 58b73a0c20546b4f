"""`sevens evaluate`."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Annotated

import typer

from sevens.engine.records import BASELINES
from sevens_agents.cli import common
from sevens_agents.files import check_writable, write_json

if TYPE_CHECKING:
    from sevens_agents.evaluation.scoring import Evaluation


def command(
    agent: Annotated[str, typer.Argument(help=common.AGENT_HELP)],
    game: common.GameOption = None,
    assignments: common.SetOption = None,
    against: Annotated[
        list[str] | None,
        typer.Option(
            metavar="AGENT", help="An opponent. Repeatable. Default: the three baselines."
        ),
    ] = None,
    games: Annotated[int, common.count_option("--games", "Games against each.")] = 20_000,
    seed: common.SeedOption = 0,
    greedy: Annotated[
        bool, typer.Option("--greedy", help="The agent always makes its likeliest move.")
    ] = False,
    max_moves: Annotated[
        int | None, common.count_option("--max-moves", "Stop a game after this many decisions.")
    ] = None,
    json: common.JsonOption = None,
    trust: common.TrustOption = False,
) -> None:
    """Score an agent on paired deals, from every seat."""
    from sevens_agents.evaluation.scoring import evaluate

    opponents = against or list(BASELINES)
    rules = common.choose_rules(game, assignments, [agent, *opponents])
    check_writable(json)
    with common.progress_bar("playing", games * len(opponents)) as advance:
        evaluation = evaluate(
            agent,
            rules,
            against=opponents,
            games=games,
            seed=seed,
            greedy=greedy,
            max_moves=max_moves,
            trust=trust,
            progress=advance,
        )
    common.print_table(
        f"{evaluation[0].agent} at {common.rules_text(rules)}, seed {seed}" + ", greedy" * greedy,
        ["against", *(result.opponent for result in evaluation)],
        _rows(evaluation),
    )
    if json:
        write_json(json, evaluation.to_dict())


def _rows(evaluation: "Evaluation") -> Iterator[list[str]]:
    from sevens.rules import engine_of

    game = engine_of(evaluation.rules).game
    yield [f"mean return ({game.RETURN_UNIT})", *(f"{r.mean:+.3f}" for r in evaluation)]
    yield ["95% interval", *(f"{r.low:+.3f} to {r.high:+.3f}" for r in evaluation)]
    yield ["games", *(f"{r.games:,}" for r in evaluation)]
    yield ["games ended ahead", *(f"{r.win_rate:.1%}" for r in evaluation)]
    if any(r.truncated for r in evaluation):
        yield ["games stopped at the move limit", *(f"{r.truncated:,}" for r in evaluation)]
    for statistic in game.STATISTICS:
        values = (r.statistics[statistic.name] for r in evaluation)
        style = ".1%" if statistic.percent else ".2f"
        yield [statistic.label, *("-" if v is None else format(v, style) for v in values)]
