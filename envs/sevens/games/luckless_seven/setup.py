"""Turn validated options into a variant's sizes, and the constants that the kernels read."""

from sevens.authoring import Spec
from sevens.games.luckless_seven import records
from sevens.games.luckless_seven.cards import card_values, family
from sevens.games.luckless_seven.notation import Moves
from sevens.games.luckless_seven.observation import action_outcomes, observation_fields
from sevens.games.luckless_seven.options import Options
from sevens.games.luckless_seven.records import Params
from sevens.games.luckless_seven.value_sets import bit_of, only

_PICK_ORDER = ("flip", "minus", "dual", "plus")


def spec(options: Options) -> Spec:
    rounds = 2 * options.rounds_to_win  # without ties
    making_hands = 2 * (
        options.side_deck_size * (options.offer_size + 1) * options.has_picks + options.hand_size
    )
    limit = options.max_rounds
    a_round = 4 * options.table_size  # a card and at most one more move for each place
    return Spec(
        seats=2,
        notation=Moves(options),
        observation=observation_fields(options),
        return_range=(-1, 1),
        usual_decisions=2 * options.side_deck_size + 2 * options.table_size * rounds,
        action_outcomes=action_outcomes(options),
        most_events=making_hands + limit * a_round if limit else "set max_rounds",
        recent_events=2 * options.table_size + options.hand_size + options.offer_size + 7,
        private_fields=["hand"],
    )


def prepare(options: Options, params: Params) -> None:
    params.top_side_value = options.top_side_value
    if options.has_picks:
        params.deck_mode = records.BUILD if options.deck == "build" else records.DRAFT

    pool = options.pool
    params.kinds = len(pool)
    _list_plays(options, params)
    preferred = sorted(range(len(pool)), key=lambda kind: _PICK_ORDER.index(family(pool[kind])))
    params.pick_order[: len(pool)] = preferred

    for seat in range(2):
        if options.side_decks is not None:
            params.given_decks[seat, : len(pool)] = list(map(options.side_decks[seat].count, pool))
        elif not options.has_picks:
            params.given_decks[seat, : len(pool)] = options.pool_copies
        params.deck_cards[seat] = params.given_decks[seat].sum() or options.side_deck_size


def _list_plays(options: Options, params: Params) -> None:
    action = records.FIRST_PLAY
    for kind, card in enumerate(options.pool):
        params.first_play[kind] = action
        for value in card_values(card):
            params.action_kind[action], params.action_value[action] = kind, value
            word, place = divmod(action, records.PLAYS_PER_WORD)
            params.kind_plays[kind, word] |= 1 << place
            params.value_plays[bit_of(value), word] |= 1 << place
            params.kind_values[kind] |= only(value)
            params.play_words = word + 1
            action += 1
    params.first_play[len(options.pool)] = params.first_pick = action
    values = [
        value for value in range(-options.top_side_value, options.top_side_value + 1) if value
    ]
    params.playable_bits[:] = bit_of(-records.MAX_SIDE_VALUE - 1)  # which no set has
    params.playable_bits[: len(values)] = list(map(bit_of, values))
