"""Search over `State`: try each move in games that fit what the seat has seen."""

import sevens
import sevens_agents

RULES = sevens.Rules("luckless-seven", rounds_to_win=1, target=12, hand_size=2)
WORLDS = 6


def play_out(state, rng):
    """Finish a game with each seat standing near the target, and give the returns."""
    while state.actor != sevens.OVER:
        if state.actor == sevens.CHANCE:
            outcomes = state.chance_outcomes()
            state.apply(list(outcomes)[rng.multinomial(1, list(outcomes.values())).argmax()])
        else:
            state.apply(threshold.choose(state, rng))
    return state.returns()


class Searcher:
    def choose(self, state, rng):
        seat = state.actor
        totals = dict.fromkeys(state.legal_moves(), 0.0)
        for _ in range(WORLDS):
            world = state.resample(seat, rng)  # the hidden cards, drawn afresh
            for move in totals:
                future = world.copy()
                future.apply(move)
                totals[move] += play_out(future, rng)[seat]
        return max(totals, key=totals.get)


threshold = sevens_agents.load("threshold", RULES)
(result,) = sevens_agents.evaluate(Searcher(), RULES, against=threshold, games=200)
print(f"search against threshold: {result.mean:+.3f} ({result.low:+.3f} to {result.high:+.3f})")
