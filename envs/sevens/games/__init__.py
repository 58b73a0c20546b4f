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
        "sevens/LucklessSevenMini-v0": {
            "target": 7,
            "rounds_to_win": 1,
            "max_rounds": 1,
            "top_card": 3,
            "table_size": 5,
            "hand_size": 1,
            "side_deck_size": 3,
            "pool": ["+3", "+-3", "3&4"],
            "pool_copies": 1,
        },
    },
)
register_game(
    "seven-and-a-half",
    "sevens.games.seven_and_a_half:GAME",
    {
        "sevens/SevenAndAHalf-v0": {},
        "sevens/SevenAndAHalfDuel-v0": {"seats": 2, "max_duels": 1, "ante": 5, "chips": 10},
    },
)
register_game(
    "sette-e-mezzo",
    "sevens.games.sette_e_mezzo:ITALIAN",
    {
        "sevens/SetteEMezzo-v0": {},
        "sevens/SetteEMezzoHand-v0": {"seats": 2, "hands": 1, "max_bet": 2},
    },
)
register_game("siete-y-media", "sevens.games.sette_e_mezzo:SPANISH")

BUILT_IN = dict(GAMES)  # before any other package's are added
