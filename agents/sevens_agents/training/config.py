"""A training run's settings, from a YAML file or a preset."""

import contextlib
import typing
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Annotated, Any, Literal, Self

import yaml
from pydantic import BeforeValidator, Field, ValidationInfo, field_validator, model_validator

from sevens.core.registry import GAMES, canonical_name, game_and_options, load_game
from sevens.core.rules import Rules, engine_of
from sevens.errors import SevensError, brief, suggest
from sevens.validation import (
    ANY_CASE,
    MAX_SEED,
    OR_NONE,
    Flag,
    Real,
    Settings,
    Whole,
    canonical_key,
    canonical_keys,
    whole_number,
)
from sevens_agents.loading import built_in_agents, runs_code
from sevens_agents.storage.files import check_version
from sevens_agents.storage.yaml_input import parse_assignments, read_yaml
from sevens_agents.training.config_sections import (
    MAX_STEPS,
    Checks,
    Dqn,
    Kl,
    League,
    Names,
    Ppo,
    Share,
    WarmStart,
)
from sevens_agents.training.sb3_keys import SB3_KEYS

FORMAT_VERSION = 1
MAX_BUFFER_BYTES = 4 * 2**30
MAX_LAYERS, MAX_WIDTH = 8, 4096

SELF = "self"  # among the opponents, the learner
SelfPlayAlgorithm = Literal["self_play_ppo", "mmd", "nash_pg"]
Algorithm = Literal["maskable_ppo", "ppo", "dqn", SelfPlayAlgorithm]
SELF_PLAY_ALGORITHMS = typing.get_args(SelfPlayAlgorithm)
NO_PRESET = {"steps": 1_000_000, "self_play": True, "league": {"snapshot_every": 100_000}}
_PACKAGE = Path(__file__).parents[1]
# In a wheel the presets lie inside the package; in a checkout, at its top.
PRESETS = (
    _PACKAGE / "presets" if (_PACKAGE / "presets").is_dir() else _PACKAGE.parents[1] / "configs"
)


def _algorithm(value: object) -> object:
    name = canonical_key(value)
    spellings = {each.replace("_", ""): each for each in typing.get_args(Algorithm)}
    return spellings.get(name.replace("_", ""), name)


class Config(Settings):
    foreign_keys = SB3_KEYS

    format_version: Whole = Field(FORMAT_VERSION, description="this file's format")
    game: Annotated[str, BeforeValidator(canonical_name)] = Field(
        description="the game's name, or an id"
    )
    options: dict[str, Any] = Field(
        default_factory=dict, validate_default=True, description="the game's options"
    )
    observation: Annotated[Literal["features", "raw", "history"], ANY_CASE] = Field(
        "features", description="what the learner sees: `features`, `raw` or `history`"
    )
    algorithm: Annotated[Algorithm, BeforeValidator(_algorithm)] = Field(
        "maskable_ppo",
        description="`maskable_ppo`, `ppo`, `dqn`, `self_play_ppo`, `mmd` or `nash_pg`",
    )
    seed: Whole = Field(0, ge=0, le=MAX_SEED, description="fixes the whole run")
    steps: Whole = Field(
        3_000_000, ge=1, le=MAX_STEPS, description="the learner's decisions, warm start included"
    )
    envs: Whole = Field(1024, ge=2, le=2**18, description="games played at once")
    rollout_steps: Whole = Field(16, ge=1, le=2**16, description="steps of each game in a rollout")
    opponents: Names = Field(
        ("heuristic",),
        min_length=1,
        description="drawn evenly for the other seats; `[self]` for the self-play learner",
    )
    self_play: Flag = Field(False, description="train against a league")
    network: tuple[Annotated[Whole, Field(ge=1, le=MAX_WIDTH)], ...] = Field(
        (64, 64), min_length=1, max_length=MAX_LAYERS, description="hidden layers' widths"
    )
    memory: Flag = Field(False, description="add a GRU as wide as the last hidden layer")
    critic: Annotated[Literal["shared", "central"], ANY_CASE] = Field(
        "shared",
        description="`shared` reads the actor's layers; `central` has its own, and sees all cards",
    )
    learning_rate: Real = Field(2e-3, gt=0, le=1, description="Adam's; it falls evenly to 0")
    remove_luck: Flag = Field(False, description="take the luck of the cards out of the rewards")
    temperature: Real = Field(
        1.0, ge=0.001, le=1000, description="saved agents' logits are divided by this"
    )
    gamma: Share = Field(1.0, description="the discount")
    device: Annotated[str, ANY_CASE] = Field(
        "cpu",
        pattern=r"^(cpu|auto|cuda(:[0-9]{1,2})?)$",
        description="`cpu`, `cuda`, `cuda:N` or `auto`",
    )
    threads: Annotated[Annotated[Whole, Field(ge=1, le=256)] | None, OR_NONE] = Field(
        None,
        description="CPU threads; by default `OMP_NUM_THREADS`, or else the cores (torch: up to 4)",
    )
    warm_start: WarmStart = WarmStart.model_validate({})
    ppo: Ppo = Ppo.model_validate({})
    kl: Kl = Kl.model_validate({})
    dqn: Dqn = Dqn.model_validate({})
    league: League = League.model_validate({})
    evaluation: Checks = Checks.model_validate({})

    @property
    def rules(self) -> Rules:
        return Rules(self.game, **self.options)

    @property
    def uses_sb3(self) -> bool:
        return self.algorithm not in SELF_PLAY_ALGORITHMS

    @property
    def roster(self) -> list[str]:
        """Who may take the other seats, snapshots aside."""
        return list(dict.fromkeys(self.opponents + self.league.members * self.self_play))

    @property
    def judges(self) -> tuple[str, ...]:
        """Whom evaluations play."""
        fixed = tuple(name for name in self.opponents if name != SELF or self.uses_sb3)
        return self.evaluation.against or fixed or self.rules.baselines[-1:]

    @property
    def warm_steps(self) -> int:
        """DQN has none: its outputs are values, which a teacher's moves do not give."""
        return 0 if self.algorithm == "dqn" else min(self.warm_start.steps, self.steps // 2)

    @model_validator(mode="before")
    @classmethod
    def _name_agents_that_the_game_has(cls, values: Any) -> Any:
        """A default agent that the game lacks gives way to its strongest baseline."""
        try:
            values = canonical_keys(values)
            game = canonical_name(values["game"])
        except (SevensError, AttributeError, KeyError):
            return values  # a later check says what is wrong
        strongest = load_game(game).baselines[-1]
        sections: dict[str, dict[str, Any]] = {
            "league": {"members": built_in_agents(game)},
            "warm_start": {"teacher": strongest},
        }
        for name, defaults in sections.items():
            if isinstance(section := values.get(name) or {}, Mapping):
                values[name] = defaults | canonical_keys(section)
        plays_itself = _algorithm(values.get("algorithm")) in SELF_PLAY_ALGORITHMS
        return {"opponents": SELF if plays_itself else strongest} | values

    @field_validator("options", mode="before")
    @classmethod
    def _resolve_options(cls, options: Any, info: ValidationInfo) -> Any:
        if "game" not in info.data or not isinstance(options or {}, Mapping):
            return options
        parsed = load_game(info.data["game"]).options.parse(options or {}, info.data["game"])
        return parsed.model_dump(mode="json")

    @model_validator(mode="after")
    def _suits_the_algorithm(self) -> Self:
        others = f"set algorithm to one of {', '.join(SELF_PLAY_ALGORITHMS)}"
        if self.uses_sb3 and self.memory:
            raise ValueError(f"{self.algorithm} has no memory: {others}, or memory to false")
        if self.uses_sb3 and self.critic == "central":
            raise ValueError(
                f"{self.algorithm} has no central critic: {others}, or critic to shared"
            )
        if self.warm_start.copy_weights and self.critic != "central":
            raise ValueError(
                f"warm_start.copy_weights needs a critic with layers of its own: {others}, "
                "and critic to central"
            )
        if self.uses_sb3 and SELF in self.opponents and not Path(SELF).exists():
            raise ValueError(
                f"{self.algorithm} learns from one seat, so {SELF} cannot be an opponent: "
                f"{others}, or name other opponents and set self_play to true"
            )
        return self

    @model_validator(mode="after")
    def _fits_in_memory(self) -> Self:
        engine = engine_of(self.rules, self.observation)
        step_bytes = 4 * engine.layout.size + engine.action_count
        held, what = self.envs * self.rollout_steps, "envs times rollout_steps"
        if self.algorithm == "dqn":
            held, what = 2 * self.dqn.buffer_size, "dqn.buffer_size"
        if held * step_bytes > MAX_BUFFER_BYTES:
            raise ValueError(
                f"{what} needs {held * step_bytes / 2**30:.0f} GiB, over the limit of "
                f"{MAX_BUFFER_BYTES // 2**30}: lower it"
            )
        return self

    def to_yaml(self) -> str:
        return yaml.safe_dump(
            self.model_dump(mode="json"), sort_keys=False, default_flow_style=None
        )

    def differences(self, other: "Config") -> dict[str, tuple[Any, Any]]:
        """Each dotted key on which two configs differ, with this one's value and the other's."""
        ours, theirs = (dict(_flatten(c.model_dump(mode="json"), "")) for c in (self, other))
        pairs = {key: (ours.get(key), theirs.get(key)) for key in ours | theirs}
        return {key: pair for key, pair in pairs.items() if pair[0] != pair[1]}

    def notes(self) -> Iterator[str]:
        """What is set here, and will not take effect."""
        dqn = self.algorithm == "dqn"
        if dqn and self.warm_start.steps:
            yield (
                "dqn has no warm start, so it learns from nothing where ppo would first imitate "
                f"{self.warm_start.teacher}: to compare them, set warm_start.steps=0 for both"
            )
        elif self.warm_steps < self.warm_start.steps:
            yield f"warm_start.steps is cut to {self.warm_steps:,}, which is half of steps"
        unused = {
            "ppo" if dqn else "dqn": f"algorithm is {self.algorithm}",
            "temperature": dqn and "dqn always makes its best move",
            "warm_start": not (self.warm_start.steps or self.warm_start.copy_weights)
            and "warm_start.steps is 0",
            "league": not self.self_play and "self_play is off",
            "kl": self.algorithm not in ("mmd", "nash_pg") and f"algorithm is {self.algorithm}",
            "kl.refresh_every": self.algorithm == "mmd" and "mmd has no reference",
        }
        changed = self.differences(Config.model_validate({"game": self.game}))
        for section, cause in unused.items():
            keys = [key for key in changed if f"{key}.".startswith(f"{section}.")]
            if cause and keys:
                yield f"{', '.join(keys)} will have no effect, as {cause}"

    def agent_names(self) -> set[str]:
        return {
            *self.opponents,
            *self.league.members,
            *self.evaluation.against,
            self.warm_start.teacher,
        }


def _flatten(values: Mapping[str, Any], prefix: str) -> Iterator[tuple[str, Any]]:
    for key, value in values.items():
        if isinstance(value, Mapping):
            yield from _flatten(value, f"{prefix}{key}.")
        else:
            yield prefix + key, value


def preset_names() -> list[str]:
    return sorted(path.stem for path in PRESETS.glob("*.yaml"))


def load_config(
    source: str | Path | Mapping[str, Any],
    assignments: Iterable[str] = (),
    *,
    seed: int | None = None,
    steps: int | None = None,
    trust: bool = False,
) -> Config:
    """A file, a preset, a game's name or a mapping, with `KEY=VALUE` changes."""
    path = "the config" if isinstance(source, Mapping) else _find(source)
    values = source if isinstance(source, Mapping) else NO_PRESET | {"game": path}
    if isinstance(path, Path):
        values = read_yaml(path, "config")
    if not isinstance(values, Mapping):
        raise SevensError(f"{path} should hold `key: value` lines, such as `game: luckless-seven`")
    values = canonical_keys(values)
    version = whole_number(f"{path}: format_version", values.get("format_version", 1), 1, 10**6)
    check_version(path, "config", version, FORMAT_VERSION)

    _expand_id(values)
    changes = parse_assignments(assignments)
    typed = {name for value in changes.values() for name in _strings(value)}
    for key, value in changes.items():
        _assign(values, _full_key(key, values.get("game")).split("."), value)
    values |= {key: value for key, value in (("seed", seed), ("steps", steps)) if value is not None}
    config = Config.parse(values, f"{path} with --set" if changes else str(path))
    for name in sorted(config.agent_names()):
        typed_code = name in typed and not name.lower().endswith(".zip")
        if runs_code(name) and not (trust or typed_code):
            raise SevensError(
                f"{path} names the agent {brief(name)}, and loading it runs code: "
                "if you trust it, pass --trust"
            )
    return config


def _expand_id(values: dict[str, Any]) -> None:
    """An id in place of the game's name stands for its options too."""
    with contextlib.suppress(SevensError, KeyError, AttributeError):  # a later check says why
        game, of_id = game_and_options(values["game"])
        if of_id:
            values |= {"game": game, "options": of_id | canonical_keys(values.get("options") or {})}


def _find(source: str | Path) -> Path | str:
    """A file, or else the name of a game that has no preset."""
    path, preset = Path(source).expanduser(), str(source).strip().lower().replace("_", "-")
    if preset in preset_names() and not path.is_file():
        return PRESETS / f"{preset}.yaml"
    if preset in GAMES and not path.is_file():
        return preset
    if path.is_dir():
        raise SevensError(f"{path} is a folder; name a YAML file, such as a run's config.yaml")
    if not path.exists():
        raise SevensError(
            f"there is no config file, preset or game called {brief(str(source))}. "
            + suggest(path.stem, sorted({*preset_names(), *GAMES}))
        )
    return path


def _strings(value: Any) -> list[str]:
    return [
        item for item in (value if isinstance(value, list) else [value]) if isinstance(item, str)
    ]


def _full_key(key: str, game: Any) -> str:
    """A game's option may go without `options.`."""
    if game is None or key in Config.model_fields:
        return key
    return f"options.{key}" if key in load_game(canonical_name(game)).options.model_fields else key


def _assign(values: dict[str, Any], path: list[str], value: Any) -> None:
    if len(path) == 1:
        values[path[0]] = value
        return
    section = values.get(path[0]) or {}
    if not isinstance(section, Mapping) or len(path) > 2:
        raise SevensError(
            f"--set {brief('.'.join(path))}: there is no such key; see docs/training.md"
        )
    values[path[0]] = canonical_keys(section) | {path[1]: value}
