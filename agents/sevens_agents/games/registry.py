"""Each game's toolkit."""

from sevens_agents.games import luckless_seven, sette_e_mezzo, seven_and_a_half
from sevens_agents.games.toolkit import Toolkit

TOOLKITS = {
    "luckless-seven": luckless_seven.TOOLKIT,
    "seven-and-a-half": seven_and_a_half.TOOLKIT,
    "sette-e-mezzo": sette_e_mezzo.TOOLKIT,
    "siete-y-media": sette_e_mezzo.TOOLKIT,
}


def toolkit_of(game: str) -> Toolkit:
    return TOOLKITS.get(game, Toolkit())
