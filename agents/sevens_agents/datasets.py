"""An agent's games as a Minari data set."""

import dataclasses
import secrets
import shutil
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import gymnasium
import numpy as np
from gymnasium.envs.registration import EnvSpec

import sevens
from sevens.adapters import require_extra
from sevens.errors import SevensError, brief
from sevens.games import GAMES
from sevens.rules import Rules
from sevens.validation import MAX_SEED, whole_number
from sevens.vector_env import SevensVectorEnv, table_of
from sevens_agents.agent import Agent
from sevens_agents.evaluation.intervals import RunningMean
from sevens_agents.files import PARTIAL, reason
from sevens_agents.loading import load

FORMAT_VERSION = 1
MAX_EPISODES = 10**7
MAX_ID_LENGTH = 200
GAMES_AT_ONCE = 256


@dataclasses.dataclass(frozen=True)
class Collected:
    path: Path
    episodes: int
    steps: int
    truncated: int
    mean_return: float  # on the scale of the envs' rewards


def collect(
    agent: Any,
    rules: Rules,
    dataset_id: str,
    *,
    against: Any = "heuristic",
    games: int = 1000,
    seed: int = 0,
    max_moves: int | None = None,
    trust: bool = False,
    progress: Callable[[int], object] | None = None,
) -> Collected:
    """Write a new data set, whole or not at all, where `minari.load_dataset` finds it."""
    require_extra("minari", "h5py")
    import minari
    from minari.dataset.minari_storage import MinariStorage

    games = whole_number("games", games, 1, MAX_EPISODES)
    seed = whole_number("seed", seed, 0, MAX_SEED)
    player, opponent = load(agent, rules, trust=trust), load(against, rules, trust=trust)
    path = _free_path(dataset_id)
    scratch = minari.storage.get_dataset_path() / f".{secrets.token_hex(4)}{PARTIAL}"
    returns, truncated = RunningMean(), 0
    try:
        scratch.mkdir()
        spec = _env_spec(rules, opponent, max_moves)
        storage = MinariStorage.new(
            scratch / "data", rules.observation_space(), rules.action_space(), spec
        )
        storage.update_metadata(
            {
                "dataset_id": dataset_id,
                "minari_version": minari.__version__,
                "algorithm_name": player.name,
                "description": f"{player.name} against {opponent.name} at {rules!r}, seed {seed}",
                "sevens_version": sevens.__version__,
                "sevens_format_version": FORMAT_VERSION,
            }
        )
        for first in range(0, games, GAMES_AT_ONCE):
            numbers = range(first, min(first + GAMES_AT_ONCE, games))
            envs = SevensVectorEnv(
                rules, len(numbers), opponent=opponent, max_moves=max_moves, log_moves=True
            )
            episodes = list(_play(player, envs, [_episode_seed(seed, n) for n in numbers]))
            storage.update_episodes(episodes)
            returns.add([episode.rewards.sum() for episode in episodes])
            truncated += sum(bool(episode.truncations[-1]) for episode in episodes)
            if progress:
                progress(len(episodes))
        steps = int(storage.total_steps)
        _publish(scratch, dataset_id)
    except OSError as error:
        raise SevensError(f"cannot write {path}: {reason(error)}") from None
    finally:
        shutil.rmtree(scratch, ignore_errors=True)
    return Collected(path, games, steps, truncated, returns.mean)


def _free_path(dataset_id: str) -> Path:
    from minari.dataset.minari_dataset import DATASET_ID_RE
    from minari.storage import get_dataset_path

    parts = len(dataset_id) <= MAX_ID_LENGTH and DATASET_ID_RE.fullmatch(dataset_id)
    if not parts or parts["version"] is None or "//" in dataset_id:
        raise SevensError(
            f"{brief(dataset_id)} is not a Minari id: write NAME-vN or NAMESPACE/NAME-vN, such as "
            f"sevens/heuristic-v0, in at most {MAX_ID_LENGTH} letters, digits, - and _"
        )
    path = Path(get_dataset_path(dataset_id))
    if path.exists():
        raise SevensError(
            f"the data set {dataset_id} is already at {path}: give another name or version, "
            f"or remove it with `minari delete {dataset_id}`"
        )
    return path


def _publish(scratch: Path, dataset_id: str) -> None:
    from minari.namespace import create_namespace, list_local_namespaces

    namespace = dataset_id.rpartition("/")[0]
    if namespace and namespace not in list_local_namespaces():
        create_namespace(namespace)
    scratch.rename(_free_path(dataset_id))  # the id may have been taken meanwhile


def _env_spec(rules: Rules, opponent: Agent, max_moves: int | None) -> EnvSpec:
    """What `recover_environment` makes. It asks for an opponent that is not a baseline."""
    options = rules.to_dict()
    fitting = [
        name for name, fixed in GAMES[rules.name].items() if fixed.items() <= options.items()
    ]
    spec = gymnasium.spec(fitting[-1])
    arguments = {"game": rules.name, "opponent": opponent.name, "max_moves": max_moves}
    return dataclasses.replace(spec, kwargs=arguments | options)


def _episode_seed(seed: int, number: int) -> int:
    """Hashed, so that data sets with neighbouring seeds share no games."""
    sequence = np.random.SeedSequence(seed, spawn_key=(number,))
    return int(sequence.generate_state(1, np.uint64)[0]) >> 1


def _play(agent: Agent, envs: SevensVectorEnv, seeds: list[int]) -> Iterator[Any]:
    """The first episode of each game. A bet is made as the action that stands for it."""
    from minari.data_collector import EpisodeBuffer

    table = table_of(envs)
    observations, info = envs.reset(seed=seeds)
    views, steps = [(observations, info["action_mask"])], []
    lengths = np.zeros(len(seeds), np.int64)
    while not lengths.all():
        # Games that are done with, or ended before the agent's turn, take their first action.
        actions = info["action_mask"].argmax(axis=1)
        to_move = (table.actors() == envs.seats) & ~table.slots["cut_short"] & (lengths == 0)
        if to_move.any():
            turns = table.turns(np.flatnonzero(to_move))
            actions[to_move] = turns.actions_of(table.ask(agent, turns))
        observations, rewards, terminated, truncated, info = envs.step(actions)
        views.append((observations, info["action_mask"]))
        steps.append((actions, rewards, terminated, truncated))
        lengths[(terminated | truncated) & (lengths == 0)] = len(steps)

    seen, masks = (np.stack(column, axis=1) for column in zip(*views, strict=True))
    columns = [np.stack(column, axis=1) for column in zip(*steps, strict=True)]
    for row, length in enumerate(lengths.tolist()):
        names = "actions", "rewards", "terminations", "truncations"
        yield EpisodeBuffer(
            seed=seeds[row],
            observations=seen[row, : length + 1],
            infos={"action_mask": masks[row, : length + 1]},
            **{name: column[row, :length] for name, column in zip(names, columns, strict=True)},
        )
