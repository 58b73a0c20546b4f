"""Each game's toolkit."""

from sevens_agents.games import luckless_seven, seven_and_a_half
from sevens_agents.games.toolkit import Toolkit

TOOLKITS = {
    "luckless-seven": luckless_seven.TOOLKIT,
    "seven-and-a-half": seven_and_a_half.TOOLKIT,
}


def toolkit_of(game: str) -> Toolkit:
    return TOOLKITS.get(game, Toolkit())
