"""Luckless Seven's scripted players."""

from sevens.engine.jit import kernel, kernel_inline
from sevens.engine.records import HEURISTIC, NO_MOVE, RANDOM, Record
from sevens.engine.streams import below
from sevens.games.luckless_seven.records import END, FIRST_PLAY, MAX_SIDE_VALUE, PICK, STAND
from sevens.games.luckless_seven.rules import can_pick


@kernel_inline
def baseline_move(rules: Record, public: Record, own: Record, baseline: int, bits: int) -> int:
    if public.phase == PICK:
        kind = random_pick(rules, own, bits) if baseline == RANDOM else preferred_pick(rules, own)
        return int(rules.first_pick) + kind
    if baseline == RANDOM:
        choice = below(bits, FIRST_PLAY + int(own.play_count) * int(public.may_play))
        return choice if choice < FIRST_PLAY else int(own.plays[choice - FIRST_PLAY])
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
def highest_safe_play(rules: Record, own: Record, total: int) -> int:
    """The first play that gives the highest total not over the target, or NO_MOVE."""
    best, best_value = NO_MOVE, -MAX_SIDE_VALUE - 1
    for place in range(own.play_count):
        action = int(own.plays[place])
        value = int(rules.action_value[action])
        if (best_value < value) & (total + value <= rules.target):
            best, best_value = action, value
    return best


@kernel_inline
def heuristic_move(rules: Record, public: Record, own: Record) -> int:
    target, total = int(rules.target), int(public.totals[public.turn])
    rival_total, rival_stood = int(public.totals[1 - public.turn]), public.stood[1 - public.turn]
    goal = min(rival_total + 1, target) if rival_stood else target - 1
    if public.may_play and not goal <= total <= target:
        play = highest_safe_play(rules, own, total)
        if play != NO_MOVE and (total > target or total + rules.action_value[play] >= goal):
            return play
    if rival_stood:
        stands = total > rival_total or (total == rival_total and total >= target - 4)
    else:
        stands = total >= target - 3
    return STAND if stands else END
