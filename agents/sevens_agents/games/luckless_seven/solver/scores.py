"""A match as a chain of rounds: what each score is worth, and which rules can be solved."""

from collections.abc import Callable
from typing import NamedTuple

from sevens.core.rules import Rules, engine_of
from sevens.engine.records import NOBODY
from sevens.games.luckless_seven.options import Options
from sevens.games.luckless_seven.rules import next_opener
from sevens_agents.games.luckless_seven.solver.positions import RoundRules, most_positions
from sevens_agents.games.luckless_seven.solver.rounds import Outcome, Stakes
from sevens_agents.games.toolkit import Progress

MAX_DRAWS = 120_000_000  # positions times `top_card`, which sets the memory needed
MAX_SCORES = 200_000
TOLERANCE = 1e-13


class Score(NamedTuple):
    """All that one round passes on to the next."""

    played: int  # rounds; always 0 without `max_rounds`
    first_points: int  # seat 0's
    second_points: int
    opener: int


FIRST_ROUND = Score(0, 0, 0, 0)
PlayRound = Callable[[Score, Stakes], Outcome]


def score_shape(rules: Rules[Options]) -> tuple[int, int, int, int]:
    """The size of a table by score."""
    rounds, points = rules.options.max_rounds, rules.options.rounds_to_win
    points = min(points, rounds or points)
    return rounds or 1, points, points, 2


def obstacle(rules: Rules[Options], most_work: float) -> str | None:
    """Why these rules cannot be solved. `most_work` limits positions times scores."""
    options = rules.options
    if options.hand_size:
        return "it solves only rules with no hidden side cards, so set hand_size=0"
    if options.reshuffle == "empty":
        return (
            "reshuffle=empty carries the deck from round to round, which makes too many "
            "positions: set reshuffle=round or reshuffle=draw"
        )
    positions = most_positions(RoundRules.of(options))
    limit = MAX_DRAWS // max(options.top_card, 10)
    if positions > limit:
        return (
            f"a round may have more positions than the limit of {limit:,}: "
            "lower target, table_size, top_card or copies"
        )
    rounds, points, _, openers = score_shape(rules)
    scores = rounds * points**2 * openers
    most_scores = int(min(MAX_SCORES, most_work / max(positions, 1)))
    if scores > most_scores:
        return (
            f"a match may have {scores:,} scores, and the limit for rounds of this size is "
            f"{most_scores:,}: lower rounds_to_win or max_rounds"
        )
    return None


class Match:
    """Seat 0's value of every score, given how a round is played for each set of stakes."""

    def __init__(self, rules: Rules[Options], play_round: PlayRound, progress: Progress) -> None:
        self._options, self._play_round = rules.options, play_round
        self._next_opener = {
            (opener, winner): next_opener(engine_of(rules).params, opener, winner)
            for opener in range(2)
            for winner in (NOBODY, 0, 1)
        }
        self.values: dict[Score, float] = {}
        # Every round but a tied one without `max_rounds` leads to a score that sorts higher.
        self.scores = sorted(self._reachable(), reverse=True)
        for done, score in enumerate(self.scores):
            if self._options.max_rounds:
                self._settle(score)
            elif score not in self.values:
                self._settle_tie_loop(score)
            progress((done + 1) / len(self.scores))

    def stakes(self, score: Score) -> Stakes:
        winners = score.opener, NOBODY, 1 - score.opener
        values = (self.values[self._after(score, winner)] for winner in winners)
        return Stakes(*(-value if score.opener else value for value in values))

    def _after(self, score: Score, winner: int) -> Score:
        return Score(
            score.played + bool(self._options.max_rounds),
            score.first_points + (winner == 0),
            score.second_points + (winner == 1),
            self._next_opener[score.opener, winner],
        )

    def _reachable(self) -> set[Score]:
        """The scores at which a round starts. Those that end the match get their values."""
        found, waiting = {FIRST_ROUND}, [FIRST_ROUND]
        while waiting:
            before = waiting.pop()
            for score in {self._after(before, winner) for winner in (NOBODY, 0, 1)} - found:
                played, first, second, _ = score
                won = max(first, second) == self._options.rounds_to_win
                if won or played == self._options.max_rounds:
                    self.values[score] = float((first > second) - (first < second))
                else:
                    found.add(score)
                    waiting.append(score)
        return found

    def _settle(self, score: Score) -> float:
        """Value a score from those that follow it. Returns its chance of a tie."""
        stakes = self.stakes(score)
        outcome = self._play_round(score, stakes.scaled())
        self.values[score] = -outcome.value(stakes) if score.opener else outcome.value(stakes)
        return outcome.tie

    def _settle_tie_loop(self, score: Score) -> None:
        """Ties lead back to this score, at once or after the other seat has opened.

        So its value is a fixed point, found by Newton's method inside a shrinking bracket.
        """
        other = self._after(score, NOBODY)
        low, high = -2.0, 2.0  # a value of 1 or -1 must lie inside
        guess = sum(self.values[self._after(score, winner)] for winner in range(2)) / 2
        while high - low > TOLERANCE:
            self.values[score] = guess
            returns = self._settle(other) if other != score else 1.0
            returns *= self._settle(score)
            error = self.values[score] - guess
            if abs(error) <= TOLERANCE:
                return
            low, high = (guess, high) if error > 0 else (low, guess)
            guess += error / max(1 - returns, TOLERANCE)
            if not low < guess < high:
                guess = (low + high) / 2
