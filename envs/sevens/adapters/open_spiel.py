"""The games as OpenSpiel games. Importing this registers them.

An action is a move's number, so every whole bet has an action of its own.
"""

import contextlib
import json
import re
from collections.abc import Callable, Mapping
from typing import Any, ClassVar

import numpy as np
import pyspiel
from open_spiel.python.policy import Policy

from sevens.core.decisions import DecisionBatch
from sevens.core.registry import GAMES
from sevens.core.rules import Rules, engine_of
from sevens.core.state import State, is_possible, move_number, move_text
from sevens.engine.records import CHANCE, MAX_SEATS, OVER
from sevens.errors import SevensError, brief

_PLAYERS = {CHANCE: int(pyspiel.PlayerId.CHANCE), OVER: int(pyspiel.PlayerId.TERMINAL)}
_SCALAR = re.compile(r"[^\[\]{};:\s][^\[\]{};:]*")


def load_game(rules: Rules) -> "SevensGame":
    _register(rules.name)  # it may be newer than this module
    game: SevensGame = pyspiel.load_game(_short_name(rules.name), _parameters(rules))
    return game


class SevensGame(pyspiel.Game):  # type: ignore[misc]
    """Make it with `sevens.open_spiel_game` or `pyspiel.load_game`."""

    game_name: ClassVar[str]
    game_type: ClassVar[Any]

    def __init__(self, parameters: Mapping[str, Any]) -> None:
        defaults = self.game_type.parameter_specification
        changed = {name: value for name, value in parameters.items() if value != defaults[name]}
        self.rules = Rules(
            self.game_name, **{name: _option(name, value) for name, value in changed.items()}
        )
        engine = engine_of(self.rules)
        least, most = map(float, engine.spec.return_range)
        info = pyspiel.GameInfo(
            num_distinct_actions=engine.move_count,
            max_chance_outcomes=engine.notation.outcome_count,
            num_players=engine.seats,
            min_utility=least,
            max_utility=most,
            utility_sum=0.0,
            max_game_length=engine.max_moves,
        )
        super().__init__(self.game_type, info, changed)
        self._start = State(self.rules)

    def new_initial_state(self) -> "SevensState":
        return SevensState(self, self._start.copy())

    def make_py_observer(self, kind: Any = None, parameters: Any = None) -> "_Observer | None":
        """A seat's observation or information state. None is OpenSpiel's answer for other kinds."""
        if isinstance(kind, dict):  # OpenSpiel leaves out the kind of a default observer
            kind, parameters = None, kind
        kind = kind or pyspiel.IIGObservationType(perfect_recall=False)
        own_cards = kind.private_info == pyspiel.PrivateInfoType.SINGLE_PLAYER
        if parameters:
            raise SevensError(f"observers take no parameters: leave out {brief(parameters)}")
        offered = kind.public_info and own_cards
        return _Observer(self.rules, kind.perfect_recall) if offered else None

    def policy(self, agent: Any) -> "AgentPolicy":
        """A loaded agent as an OpenSpiel policy."""
        return AgentPolicy(self, agent)

    def __reduce__(self) -> tuple[Any, ...]:
        return load_game, (self.rules,)


class SevensState(pyspiel.State):  # type: ignore[misc]
    def __init__(self, game: SevensGame, state: State) -> None:
        super().__init__(game)
        self._state = state

    def game_state(self) -> State:
        """The same position as a `sevens.State` of its own."""
        return self._state.copy()

    def current_player(self) -> int:
        return _PLAYERS.get(self._state.actor, self._state.actor)

    def is_terminal(self) -> bool:
        return self._state.actor == OVER

    def returns(self) -> list[float]:
        # Until the end, chips lie in the pot, and the returns would not sum to zero.
        return self._state.returns() if self.is_terminal() else [0.0] * self._state.rules.seats

    def chance_outcomes(self) -> list[tuple[int, float]]:
        outcomes = self._state.chance_outcomes().items()
        return [(move_number(self._state, move), odds) for move, odds in outcomes]

    def _legal_actions(self, player: int) -> list[int]:
        actions: list[int] = (
            DecisionBatch.of_state(self._state).legal_moves()[0].nonzero()[0].tolist()
        )
        return actions

    def _apply_action(self, action: int) -> None:
        if not is_possible(self._state, action):
            legal = brief(self.legal_actions())
            raise SevensError(f"action {action} is not legal here; the legal actions are {legal}")
        self._state.apply(move_text(self._state, action))

    def _action_to_string(self, player: int, action: int) -> str:
        if player >= 0 and 0 <= action < self.num_distinct_actions():
            return engine_of(self._state.rules).notation.move_name(action)
        # What a number of chance means depends on what is being dealt.
        dealing = self._state.actor == CHANCE and is_possible(self._state, action)
        return move_text(self._state, action) if dealing else f"outcome {action}"

    def resample_from_infostate(self, player: int, sampler: Callable[[], float]) -> "SevensState":
        resampled = self._state.resample(player, np.random.default_rng(int(sampler() * 2**53)))
        state: SevensState = self.get_game().new_initial_state()
        for move in resampled.history():
            state.apply_action(move_number(state._state, move))
        return state

    def __str__(self) -> str:
        return "; ".join(self._state.history())

    def __reduce__(self) -> tuple[Any, ...]:
        return _replay, (self.get_game(), self.history())


def _replay(game: SevensGame, actions: list[int]) -> SevensState:
    state = game.new_initial_state()
    for action in actions:
        state.apply_action(action)
    return state


class AgentPolicy(Policy):  # type: ignore[misc]
    """From `SevensGame.policy`."""

    def __init__(self, game: SevensGame, agent: Any) -> None:
        if not callable(getattr(agent, "probabilities", None)):
            raise SevensError(f"{brief(agent)} is not an agent: pass sevens_agents.load(...)")
        super().__init__(game, list(range(game.num_players())))
        self._agent = agent

    def action_probabilities(
        self, state: SevensState, player_id: int | None = None
    ) -> dict[int, float]:
        position = state.game_state()
        odds = self._agent.probabilities(position)
        return {move_number(position, move): share for move, share in odds.items()}


class _Observer:
    """A seat's information state as text, or its observation as a tensor and as text."""

    def __init__(self, rules: Rules, perfect_recall: bool) -> None:
        self._perfect_recall = perfect_recall
        self.tensor = None if perfect_recall else np.zeros(engine_of(rules).layout.size, np.float32)
        self.dict = {} if self.tensor is None else {"observation": self.tensor}

    def set_from(self, state: SevensState, player: int) -> None:
        if self.tensor is not None:
            self.tensor[:] = state._state.observe(player)

    def string_from(self, state: SevensState, player: int) -> str:
        position = state._state
        return (position.information_state if self._perfect_recall else position.render)(player)


def _short_name(name: str) -> str:
    return f"sevens_{name.replace('-', '_')}"


def _parameters(rules: Rules) -> dict[str, Any]:
    """Options as OpenSpiel takes them: each of one plain type, with no comma in it."""
    parameters = rules.to_dict()
    for name, value in parameters.items():
        if value is None:
            kinds = rules.options.model_json_schema()["properties"][name]["anyOf"]
            parameters[name] = 0 if kinds[0]["type"] == "integer" else "none"
        elif isinstance(value, list | dict):
            parameters[name] = json.dumps(value, separators=(";", ":")).replace('"', "")
    return parameters


def _option(name: str, value: Any) -> Any:
    if not isinstance(value, str) or not value.lstrip().startswith(("[", "{")):
        return value
    try:
        return json.loads(_SCALAR.sub(lambda text: json.dumps(text[0]), value).replace(";", ","))
    except (ValueError, RecursionError):
        raise SevensError(
            f"{name}={brief(value)} cannot be read: write [+1;-2] or {{3:22;4:22}}"
        ) from None


def _register(name: str) -> None:
    if _short_name(name) in pyspiel.registered_names():
        return
    rules, kinds = Rules(name), pyspiel.GameType
    has_seats = "seats" in rules.to_dict()
    game_type = kinds(
        short_name=_short_name(name),
        long_name=f"Sevens: {name}",
        dynamics=kinds.Dynamics.SEQUENTIAL,
        chance_mode=kinds.ChanceMode.EXPLICIT_STOCHASTIC,
        information=kinds.Information.IMPERFECT_INFORMATION,
        utility=kinds.Utility.ZERO_SUM,
        reward_model=kinds.RewardModel.TERMINAL,
        min_num_players=2 if has_seats else rules.seats,
        max_num_players=MAX_SEATS if has_seats else rules.seats,
        provides_information_state_string=True,
        provides_information_state_tensor=False,
        provides_observation_string=True,
        provides_observation_tensor=True,
        parameter_specification=_parameters(rules),
    )
    # A class, as OpenSpiel's own games are: it lets go of a function after Python has shut down.
    members = {"game_name": name, "game_type": game_type}
    pyspiel.register_game(game_type, type(SevensGame.__name__, (SevensGame,), members))


for _name in GAMES:
    with contextlib.suppress(SevensError):  # a broken game says so when it is asked for
        _register(_name)
