"""One game between a person at a terminal and agents."""

from collections.abc import Mapping

import numpy as np

from sevens.engine.records import CHANCE, OVER
from sevens.errors import SevensError
from sevens.rules import Rules, engine_of
from sevens.spectator import Spectator
from sevens.state import State, record_of
from sevens_agents.agent import Agent
from sevens_agents.cli.watching.terminal import ask, say, tell
from sevens_agents.cli.watching.typed_moves import menu, read_move

MOVES_ADVISED = 5


def random_card(state: State, rng: np.random.Generator) -> str:
    outcomes = state.chance_outcomes()
    return list(outcomes)[rng.choice(len(outcomes), p=list(outcomes.values()))]


class Session:
    """The person has `seat`, and `opponents` have the others."""

    def __init__(
        self, rules: Rules, seat: int, opponents: Mapping[int, Agent], advisor: Agent, seed: int
    ) -> None:
        self.state = State(rules)
        self.players = [opponents[s].name if s != seat else "you" for s in range(rules.seats)]
        self._seat, self._opponents, self._advisor = seat, opponents, advisor
        self._spectator = Spectator(rules, seat, self.players)
        self._cards, self._choices = np.random.default_rng(seed).spawn(2)

    def run(self) -> None:
        """Play until the game is over or the person leaves."""
        state = self.state
        try:
            tell(self._spectator.introduce())
            while state.actor != OVER:
                if state.actor == CHANCE:
                    move = random_card(state, self._cards)
                elif state.actor == self._seat:
                    move = self._own_move()
                else:
                    move = self._opponents[state.actor].choose(state.copy(), self._choices)
                tell(self._spectator.follow(state, move))
        except (EOFError, KeyboardInterrupt):
            say("\nYou left the game.")

    def _own_move(self) -> str:
        say(f"\n{self._spectator.describe(record_of(self.state))}\n")
        while True:
            say(f"your move: {menu(self.state.legal_moves())}")
            typed = ask("> ")
            if typed in ("q", "quit", "exit"):
                raise EOFError
            if typed in ("?", "help"):
                self._help()
            elif typed in ("a", "advice", "hint"):
                self._advise()
            elif typed:
                try:
                    return read_move(self.state, typed)
                except SevensError as error:
                    say(f"{error} Type ? for help.")

    def _help(self) -> None:
        engine = engine_of(self.state.rules)
        verbs = {move.split()[0] for move in self.state.legal_moves()}
        for verb, meaning in engine.game.action_meanings(engine.options).items():
            if verb in verbs:
                say(f"  {verb:<8}{meaning}")
        say(f"  {'advice':<8}what {self._advisor.name} would do with your view (or a)")
        say(f"  {'quit':<8}leave the game (or q)")
        say(f"  shorthands: {engine.game.SHORTHANDS}")

    def _advise(self) -> None:
        odds = self._advisor.probabilities(self.state.copy())
        likely = sorted((move for move in odds if odds[move] > 0), key=lambda move: -odds[move])
        shown = [f"{move} ({odds[move]:.0%})" for move in likely[:MOVES_ADVISED]]
        more = ", ..." * (len(likely) > MOVES_ADVISED)
        advice = likely[0] if len(likely) == 1 else ", ".join(shown) + more
        say(f"  {self._advisor.name} advises: {advice}")
