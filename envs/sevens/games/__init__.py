"""The games that come with Sevens. They are registered as anybody's are."""

from sevens.core.registry import GAMES, register_game

__all__ = ["BUILT_IN", "GAMES"]

register_game(
    "luckless-seven",
    "sevens.games.luckless_seven:GAME",
    {
        "sevens/LucklessSeven-v0": {},
        "sevens/LucklessSevenDraft-v0": {"deck": "draft"},
        "sevens/LucklessSevenBuild-v0": {"deck": "build"},
    },
)
register_game("seven-and-a-half", "sevens.games.seven_and_a_half:GAME")
register_game("sette-e-mezzo", "sevens.games.sette_e_mezzo:ITALIAN")
register_game("siete-y-media", "sevens.games.sette_e_mezzo:SPANISH")

BUILT_IN = dict(GAMES)  # before any other package's are added
