"""`sevens tournament`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from sevens_agents.cli import common
from sevens_agents.cli.evaluate import GreedyOption, LuckOption, MaxMovesOption, decimals
from sevens_agents.runtime.output import plain

if TYPE_CHECKING:
    from sevens_agents.evaluation.tournament import Tournament


def command(
    agents: Annotated[list[str], typer.Argument(help=f"Two or more of: {common.AGENT_HELP}")],
    game: common.GameOption = None,
    assignments: common.SetOption = None,
    games: Annotated[int, common.count_option("--games", "Games in each match.")] = 20_000,
    seed: common.SeedOption = 0,
    out: Annotated[
        Path | None,
        typer.Option(
            metavar="DIR",
            help="For the JSON, the CSV files and report.html; nothing in it is replaced. "
            "Default: a new folder, tournament, tournament-2 and so on.",
        ),
    ] = None,
    greedy: GreedyOption = False,
    max_moves: MaxMovesOption = None,
    correct_luck: LuckOption = None,
    trust: common.TrustOption = False,
    vecnormalize: common.VecNormalizeOption = None,
) -> None:
    """Play a round robin on the same deals, and write ratings and a report."""
    from sevens_agents.evaluation.outputs import check_unused, unused
    from sevens_agents.evaluation.tournament import games_in_all, tournament
    from sevens_agents.evaluation.tournament_files import FILES, save_tournament

    rules = common.choose_rules(game, assignments, agents)
    folder = out.expanduser() if out else unused(Path("tournament"))
    check_unused(folder / name for name in FILES)
    players = common.with_statistics(agents, vecnormalize, rules, trust)
    with common.progress_bar("playing", games_in_all(len(agents), rules, games)) as advance:
        played = tournament(
            players,
            rules,
            games=games,
            seed=seed,
            greedy=greedy,
            max_moves=max_moves,
            correct_luck=correct_luck,
            trust=trust,
            progress=advance,
        )
    try:
        written = save_tournament(played, folder)
    finally:  # the figures are shown even if the disk is full
        _print(played)
    print(f"\nwrote {', '.join(map(plain, written))}")


def _print(played: "Tournament") -> None:
    names = [rated.agent for rated in played.ratings]
    leads = {(d.agent, d.other): _figure(d.difference, d.high) for d in played.differences}
    common.print_table(
        f"ratings at {common.rules_text(played.rules)}, seed {played.seed}, with 95% intervals",
        ["agent", "mean return against the field", "lead over the next"],
        (
            [rated.agent, _figure(rated.rating, rated.high), leads.get((rated.agent, below), "")]
            for rated, below in zip(played.ratings, [*names[1:], names[-1]], strict=True)
        ),
    )
    print()
    means = {
        (match.agent, match.opponent): _figure(match.mean, match.high) for match in played.results
    }
    common.print_table(
        f"each row's mean return against each column, {played.results[0].games:,} games a match",
        ["agent", *names],
        ([row, *(means.get((row, column), "") for column in names)] for row in names),
    )
    if any(match.truncated for match in played.results):
        print("\nSome games were stopped at the move limit; results.csv counts them.")


def _figure(mean: float, high: float) -> str:
    places = decimals(2 * (high - mean))
    return f"{mean:+.{places}f} +/- {high - mean:.{places}f}"
