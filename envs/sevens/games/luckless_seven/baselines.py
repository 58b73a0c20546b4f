"""Luckless Seven's scripted players."""

from sevens.engine.jit import kernel
from sevens.engine.records import HEURISTIC, NO_MOVE, RANDOM, Record
from sevens.engine.streams import below
from sevens.games.luckless_seven.hand import highest_safe_play, play_after
from sevens.games.luckless_seven.records import END, FIRST_PLAY, MAX_SIDE_VALUE, PICK, STAND
from sevens.games.luckless_seven.rules import can_pick
from sevens.games.luckless_seven.value_sets import holds_between


@kernel
def baseline_move(rules: Record, public: Record, own: Record, baseline: int, bits: int) -> int:
    if public.phase == PICK:
        kind = random_pick(rules, own, bits) if baseline == RANDOM else preferred_pick(rules, own)
        return int(rules.first_pick) + kind
    if baseline == RANDOM:
        choice = below(bits, FIRST_PLAY + int(own.play_count) * int(public.may_play))
        move = min(choice, STAND)
        for _ in range(choice - STAND):
            move = play_after(own, move)
        return move
    if baseline == HEURISTIC:
        return heuristic_move(rules, public, own)
    return STAND if public.totals[public.turn] >= rules.target - 3 else END


@kernel
def random_pick(rules: Record, own: Record, bits: int) -> int:
    choices = 0
    for kind in range(rules.kinds):
        choices += can_pick(rules, own, kind)
    skip = below(bits, choices)
    for kind in range(rules.kinds):
        skip -= can_pick(rules, own, kind)
        if skip < 0:
            return kind
    return NO_MOVE


@kernel
def preferred_pick(rules: Record, own: Record) -> int:
    for rank in range(rules.kinds):
        if can_pick(rules, own, int(rules.pick_order[rank])):
            return int(rules.pick_order[rank])
    return NO_MOVE


@kernel
def heuristic_move(rules: Record, public: Record, own: Record) -> int:
    target, total = int(rules.target), int(public.totals[public.turn])
    rival_total, rival_stood = int(public.totals[1 - public.turn]), public.stood[1 - public.turn]
    goal = min(rival_total + 1, target) if rival_stood else target - 1
    lowest = goal - total if total <= target else -MAX_SIDE_VALUE
    on_goal = (goal <= total) & (total <= target)
    if public.may_play & (not on_goal) & holds_between(int(own.values), lowest, target - total):
        return highest_safe_play(rules, own, total)
    if rival_stood:
        stands = (total > rival_total) | ((total == rival_total) & (total >= target - 4))
    else:
        stands = total >= target - 3
    return STAND if stands else END
