"""`sevens solve`."""

from pathlib import Path
from typing import Annotated

import typer

from sevens.games import GAMES
from sevens_agents.cli import common
from sevens_agents.storage.files import check_writable, write_json

FORMAT_VERSION = 1


def command(
    game: Annotated[str, typer.Argument(help=f"{', '.join(GAMES)}; or an id.")],
    assignments: common.SetOption = None,
    json: common.JsonOption = None,
    save: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Save the solution as an agent file.")
    ] = None,
) -> None:
    """Find an equilibrium of small rules with two seats, and their value."""
    from sevens_agents.exploitability.solving import solve

    rules = common.choose_rules(game, assignments)
    check_writable(json)
    check_writable(save)
    with common.share_bar("solving") as report:
        solution = solve(rules, progress=report)
    about = {"format_version": FORMAT_VERSION, "game": rules.name, "options": rules.to_dict()}
    try:
        if json:
            write_json(json, about | solution.figures)
        if save:
            solution.agent.save(save)
    finally:  # the figures are shown even if the disk is full
        for chart in solution.charts:
            common.print_table(*chart)
            print()
