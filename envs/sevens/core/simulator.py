"""The one batch of games that lies under the envs, the public batch and the match loop."""

import hashlib
import secrets
import warnings
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from gymnasium.error import ResetNeeded

from sevens.core.decisions import DecisionBatch
from sevens.core.engine import Engine
from sevens.core.memory import Memories
from sevens.core.players import Player, as_player, masked_message
from sevens.core.rules import Rules, engine_of
from sevens.core.seeds import is_seed_list, seed_bits
from sevens.core.state import State, draws_of, game_states_of, state_from_log
from sevens.engine import records
from sevens.engine.cores import MAX_THREADS, available_cores
from sevens.engine.records import NO_MOVE, Flags, Floats, Ints, Masks, Reals, copy_records
from sevens.engine.streams import fill_streams
from sevens.engine.threads import run_shared
from sevens.errors import SevensError, brief
from sevens.validation import true_or_false, whole_number

MAX_GAMES = 2**20
MAX_BATCH_BYTES = 4 * 2**30
MAX_LIMIT = 2**31 - 1
FIRST_LOG_SIZE = 64
PICKLED_ELSEWHERE = (
    "these games were pickled by another release of Sevens: load them with that one, "
    "and carry each over as a State, whose pickle any release reads"
)
_SNAPSHOT_FIELDS = ("stream", "episode", "decisions", "steps", "paid")


def _layout_of(engine: Engine) -> str:
    return hashlib.sha256(
        repr(engine.state_type.descr + np.asarray(engine.setups).dtype.descr).encode()
    ).hexdigest()


class RefusedPickle:
    def __new__(cls) -> "RefusedPickle":
        raise SevensError(PICKLED_ELSEWHERE)


class Simulator:
    """Games, and the players who move in them between the caller's moves. Internal."""

    def __init__(
        self,
        rules: Rules,
        size: int,
        *,
        seat: int | None = None,
        max_moves: int | None = None,
        max_steps: int | None = None,
        illegal: str = "replace",
        log_moves: bool = False,
        threads: int | None = None,
        observation: str = "features",
    ) -> None:
        self.rules = rules
        self.engine = engine = engine_of(rules, observation)
        game_bytes = engine.state_type.itemsize + 4 * engine.layout.size + engine.action_count
        most = min(MAX_GAMES, MAX_BATCH_BYTES // game_bytes)
        self.size = whole_number("the number of games in a batch", size, 1, most)
        self.threads = available_cores()
        if threads is not None:
            self.threads = whole_number("threads", threads, 1, MAX_THREADS)
        if illegal not in ("replace", "raise"):
            raise SevensError(f"illegal should be 'replace' or 'raise', not {brief(illegal)}")
        self.refuses_masked = illegal == "raise"
        self._warned = False

        self.setups = copy_records(engine.setups)
        if seat is not None:
            self.setups["learner_seat"] = whole_number("seat", seat, 0, engine.seats - 1)
        if max_moves is not None:
            self.setups["max_moves"] = whole_number("max_moves", max_moves, 1, MAX_LIMIT)
        if max_steps is not None:
            self.setups["max_steps"] = whole_number("max_episode_steps", max_steps, 1, MAX_LIMIT)
        self.game_states = engine.new_game_states(self.size)
        self.rows: Ints = np.arange(self.size, dtype=np.int64)
        log_size = FIRST_LOG_SIZE if true_or_false("log_moves", log_moves) else 0
        self.logs: Ints = np.zeros((self.size, log_size), np.int32)
        self.players: list[Player] = []
        self.memories = Memories(self.size * engine.seats)
        self._starts: dict[int, tuple[int, State]] = {}  # by row: a deal that began in mid-game
        self.self_contained = True  # the kernels never have to wait for Python
        self.dealt = False
        self.first_seed = secrets.randbits(63)
        self.seed(self.first_seed)

    def seed(self, seed: Any, indexes: Ints | None = None, rows: Ints | None = None) -> None:
        """Restart the streams of these rows, or of all, for the games that are dealt next.

        They come from one seed and each game's index, or from a seed for each. None keeps a stream.
        """
        rows = self.rows if rows is None else rows
        if is_seed_list(seed):
            if len(seed) != self.size:
                raise SevensError(f"give one seed, or a list of {self.size}, not {brief(seed)}")
            seeds = np.array([-1 if one is None else seed_bits(one) for one in seed], np.int64)
            indexes, rows = np.zeros(self.size, np.int64), rows[seeds[rows] >= 0]
        else:
            seeds = np.full(self.size, seed_bits(seed), np.int64)
        streams = np.empty(len(rows), np.int64)
        fill_streams(seeds[rows], rows if indexes is None else indexes[rows], streams)
        self.game_states["stream"][rows], self.game_states["episode"][rows] = streams, 0
        if len(rows):
            self.rng = np.random.default_rng(int(streams[0]))

    def set_players(self, sources: Any, weights: Sequence[float] | None = None) -> None:
        """Replace the roster at once, in the games under way too."""
        sources = list(sources) if isinstance(sources, list | tuple) else [sources]
        if not 1 <= len(sources) <= records.MAX_PLAYERS:
            raise SevensError(f"give 1 to {records.MAX_PLAYERS} opponents, not {len(sources)}")
        players = [as_player(source) for source in sources]
        for player in players:
            player.check_rules(self.rules)
        try:
            shares = np.ones(len(players)) if weights is None else np.asarray(weights, np.float64)
        except (TypeError, ValueError):
            shares = np.empty(0)
        if shares.shape != (len(players),) or not (shares.min() >= 0 and 0 < shares.sum() < np.inf):
            raise SevensError(
                f"weights should be {len(players)} numbers, none negative and not all zero"
            )
        for player in players:
            self.admit(player)
        before, self.players = self._seated(), players
        self.self_contained = all(player.baseline >= 0 for player in players)
        setup = self.setups[0]
        setup.roster_size = len(players)
        setup.baseline[: len(players)] = [player.baseline for player in players]
        setup.cumulative_weight[: len(players)] = np.cumsum(shares) / shares.sum()
        if self.dealt:
            self.engine.loops.reseat_rows(self.setups, self.game_states)
            # A player who gets a seat back has missed the decisions made there since.
            deals = np.repeat(self.game_states["deals"], self.rules.seats)
            self.memories.forget(before != self._seated(), deals)

    def _seated(self) -> Ints:
        """The identity of the player in each game and seat."""
        identities = np.array([*map(id, self.players), 0])  # the caller's seats have index -1
        players = self.game_states["players"][:, : self.rules.seats]
        seated: Ints = identities.take(players.ravel(), mode="wrap")
        return seated

    def admit(self, player: Player) -> None:
        """Keep all that this player will need to be told."""
        trail = player.trail(self.rules)
        late = self.dealt and (player.has_memory or trail > self.engine.trail)
        if (player.needs_history or late) and not self.logs.shape[1]:
            if self.dealt:
                raise SevensError(
                    f"{brief(player.name)} needs the moves so far to join games that are under "
                    "way: make the env with log_moves=True"
                )
            self.logs = np.zeros((self.size, FIRST_LOG_SIZE), np.int32)
        if trail > self.engine.trail and not self.dealt:
            self.engine = engine_of(self.rules, self.engine.observation, trail)
            streams = self.game_states["stream"]
            self.game_states = self.engine.new_game_states(self.size)
            self.game_states["stream"] = streams

    def checked_starts(self, states: Any) -> list[State | None]:
        """One state for every game, or a list with a state or None for each."""
        starts = list(states) if isinstance(states, list | tuple) else [states] * self.size
        if len(starts) != self.size:
            raise SevensError(f"give one state, or a list of {self.size}, not of {len(starts)}")
        for start in (start for start in starts if start is not None):
            if not isinstance(start, State) or start.rules != self.rules:
                raise SevensError(
                    f"a game can start from a State of {self.rules!r}, not {brief(start)}"
                )
            if start.actor == records.OVER:
                raise SevensError("this state's game is over: start from an earlier one")
        return starts

    def start_from(self, rows: Ints, starts: Sequence[State | None]) -> None:
        """Put games that were just cleared at these states. A learner with no fixed seat moves."""
        for row in rows.tolist():
            if (given := starts[row]) is None:
                continue
            start = given.copy()
            state, source = self.game_states[row], game_states_of(start, self.engine)
            for name in ("game", "trail", "events", "acted"):
                self.game_states[name][row] = source[name][0]
            state.draws, state.paid[: self.rules.seats] = draws_of(start), start.returns()
            if start.actor >= 0 and self.setups[0].learner_seat == records.NOBODY:
                state.players[[state.seat, start.actor]] = state.players[[start.actor, state.seat]]
                state.seat = start.actor
            self._starts[row] = int(state.deals), start

    def clear(self, rows: Ints) -> None:
        """Move these games on to their next episode; `advance` then deals."""
        self.engine.loops.clear_rows(self.setups, self.game_states, rows)
        self.dealt = True

    def advance(self, rows: Ints, moves: Ints | None = None) -> None:
        """Make the caller's legal moves, if any, then play until it is to move or the game ends."""
        if moves is None:
            moves = np.full(len(rows), NO_MOVE, np.int64)
        while len(rows):
            waiting = np.empty(len(rows), np.int64)
            arrays = self.setups, self.game_states, self.logs, rows, moves, waiting
            run_shared(self.engine.loops.play_rows, len(rows), self.threads, *arrays)
            waits = (waiting >= 0) | (waiting == records.LOG_FULL)
            rows, waiting = rows[waits], waiting[waits]
            moves = np.full(len(rows), NO_MOVE, np.int64)
            for index in np.unique(waiting).tolist():
                if index == records.LOG_FULL:
                    self.grow_logs()
                else:
                    asked = waiting == index
                    moves[asked] = self.ask(self.players[index], self.decisions(rows[asked]))

    def grow_logs(self) -> None:
        self.logs = np.hstack([self.logs, np.zeros_like(self.logs)])

    def ask(self, player: Player, decisions: DecisionBatch) -> Ints:
        moves = np.ascontiguousarray(player.select_moves(decisions, self.rng), np.int64)
        if moves.shape != (len(decisions),) or decisions.first_illegal(moves) is not None:
            raise SevensError(f"the agent {brief(player.name)} chose an illegal move")
        return moves

    def decisions(self, rows: Ints) -> DecisionBatch:
        return DecisionBatch(
            self.rules,
            self.game_states,
            rows,
            state_of=self.state,
            threads=self.threads,
            memories=self.memories,
        )

    def state(self, row: int) -> State:
        row = whole_number("the game's index", row, 0, self.size - 1)
        if not self.logs.shape[1]:
            raise SevensError("a State needs the moves so far: pass log_moves=True")
        if not self.dealt:
            raise ResetNeeded("there is no game yet: call reset() first")
        played = self.game_states[row]
        deal, start = self._starts.get(row, (None, None))
        start = start if start and deal == played.deals else State(self.rules)
        return state_from_log(start, played.key, self.logs[row, : played.decisions].tolist())

    def snapshot(self) -> dict[str, Any]:
        """The logged games as their moves, which outlive any change to the records' layout."""
        saved = {name: self.game_states[name].copy() for name in _SNAPSHOT_FIELDS}
        played = np.arange(self.logs.shape[1]) < saved["decisions"][:, None]
        return saved | {"moves": self.logs[played]}

    def restore(self, saved: Mapping[str, Any]) -> None:
        """Play a snapshot's games again, up to where they stood."""
        counts = saved["decisions"]
        if counts.shape != (self.size,) or counts.min() < 0 or counts.sum() != len(saved["moves"]):
            raise SevensError("the saved games do not fit this batch")
        self.game_states["stream"], self.game_states["episode"] = (
            saved["stream"],
            saved["episode"] - 1,
        )
        self.clear(self.rows)
        self.game_states["players"] = records.CALLER
        self.advance(self.rows)
        first_move = np.cumsum(counts) - counts
        for turn in range(counts.max()):
            rows = np.flatnonzero(counts > turn)
            moves = saved["moves"][first_move[rows] + turn].astype(np.int64)
            if self.decisions(rows).first_illegal(moves) is not None:
                raise SevensError("a saved game has an illegal move")
            self.advance(rows, moves)
        self.game_states["steps"], self.game_states["paid"] = saved["steps"], saved["paid"]
        self.engine.loops.reseat_rows(self.setups, self.game_states)

    def observe(self, rows: Ints, seats: Ints, *, masks_only: bool = False) -> tuple[Floats, Masks]:
        states, threads = self.game_states, self.threads
        return self.engine.observe(states, rows, seats, threads, masks_only=masks_only)

    def returns(self) -> Reals:
        return self.engine.returns(self.game_states)

    def actors(self) -> Ints:
        actors: Ints = self.game_states["game"]["public"]["actor"].astype(np.int64)
        return actors

    def refuse_masked(self, actions: Ints, masks: Masks, ignored: Flags) -> None:
        """Raise, before anything has changed, if an action that counts is masked."""
        masked = (masks[self.rows, actions] == 0) & ~ignored
        if masked.any():
            row = int(masked.argmax())
            where = f"in game {row}, " if self.size > 1 else ""
            raise SevensError(where + masked_message(self.rules, int(actions[row]), masks[row]))

    def warn_of_masked(self) -> None:
        if not self._warned:
            self._warned = True
            warnings.warn(
                "a masked action was replaced by the first legal one; `illegal_action` flags "
                "each, and illegal='raise' refuses them. This is said once.",
                stacklevel=3,
            )

    def __getstate__(self) -> dict[str, Any]:
        # A pickled record array comes back with a dtype that Numba is slow to recognise.
        raw = {
            name: np.asarray(getattr(self, name)).tobytes() for name in ("setups", "game_states")
        }
        engine = self.engine.observation, self.engine.trail
        return self.__dict__ | raw | {"engine": engine, "layout": _layout_of(self.engine)}

    def __setstate__(self, state: dict[str, Any]) -> None:
        self.__dict__.update(state)
        self.engine = engine_of(self.rules, *state["engine"] or ())
        if self.__dict__.pop("layout", None) != _layout_of(self.engine):
            raise SevensError(PICKLED_ELSEWHERE)
        setup_type = np.asarray(self.engine.setups).dtype
        self.setups = records.as_records(np.frombuffer(bytearray(state["setups"]), setup_type))
        self.game_states = records.as_records(
            np.frombuffer(bytearray(state["game_states"]), self.engine.state_type)
        )
