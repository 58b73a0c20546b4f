"""Turn validated options into the records that the kernels read."""

from sevens.engine.records import NOBODY, Record
from sevens.games.luckless_seven import records
from sevens.games.luckless_seven.cards import card_values, family
from sevens.games.luckless_seven.options import Options
from sevens.games.luckless_seven.rules import start_match
from sevens.games.luckless_seven.value_sets import bit_of, only

_COPIED = (
    "target rounds_to_win top_card copies table_size hand_size side_deck_size offer_size "
    "pool_copies top_side_value"
)
_PICK_ORDER = ("flip", "minus", "dual", "plus")


def prepare(options: Options, rules: Record, start: Record) -> None:
    for name in _COPIED.split():
        rules[name] = getattr(options, name)
    rules.seats = 2
    rules.reward_scale = 1
    rules.max_rounds = options.max_rounds or 0
    rules.opener = records.OPENERS.index(options.opener)
    rules.reshuffle = records.RESHUFFLES.index(options.reshuffle)
    if options.has_picks:
        rules.deck_mode = records.BUILD if options.deck == "build" else records.DRAFT

    pool = options.pool
    rules.kinds = len(pool)
    _list_plays(options, rules)
    rules.move_count = rules.first_pick + len(pool) * options.has_picks
    preferred = sorted(range(len(pool)), key=lambda kind: _PICK_ORDER.index(family(pool[kind])))
    rules.pick_order[: len(pool)] = preferred

    for seat in range(2):
        if options.side_decks is not None:
            rules.given_decks[seat, : len(pool)] = list(map(options.side_decks[seat].count, pool))
        elif not options.has_picks:
            rules.given_decks[seat, : len(pool)] = options.pool_copies
        rules.deck_cards[seat] = rules.given_decks[seat].sum() or options.side_deck_size
    start.public.last_winner = NOBODY
    start_match(rules, start)


def _list_plays(options: Options, rules: Record) -> None:
    action = records.FIRST_PLAY
    for kind, card in enumerate(options.pool):
        rules.first_play[kind] = action
        for value in card_values(card):
            rules.action_kind[action], rules.action_value[action] = kind, value
            word, place = divmod(action, records.PLAYS_PER_WORD)
            rules.kind_plays[kind, word] |= 1 << place
            rules.value_plays[bit_of(value), word] |= 1 << place
            rules.kind_values[kind] |= only(value)
            rules.play_words = word + 1
            action += 1
    rules.first_play[len(options.pool)] = rules.first_pick = action
    values = [
        value for value in range(-options.top_side_value, options.top_side_value + 1) if value
    ]
    rules.playable_bits[:] = bit_of(-records.MAX_SIDE_VALUE - 1)  # which no set has
    rules.playable_bits[: len(values)] = list(map(bit_of, values))
