"""Turn validated options into the records that the kernels read."""

from sevens.engine.records import Record
from sevens.games.seven_and_a_half.options import Options
from sevens.games.seven_and_a_half.records import FIRST_BET
from sevens.games.seven_and_a_half.rules import start_game


def prepare(options: Options, rules: Record, start: Record) -> None:
    for name in ("seats", "chips", "ante", "passes", "restart_passes", "hits_face_up"):
        rules[name] = getattr(options, name)
    rules.move_count = FIRST_BET + options.largest_bet
    rules.reward_scale = options.chips
    rules.max_duels = options.max_duels or 0
    rules.ladder = options.bets == "ladder"
    rules.pack[:] = options.copies_by_rank
    rules.per_copy[:] = [1 / max(copies, 1) for copies in options.copies_by_rank]
    rules.pack_size = sum(options.copies_by_rank)
    start_game(rules, start)
