"""The envs against Pgx, EnvPool and Gymnasium. Every side draws its random actions on the clock."""

import itertools
import random
import subprocess
import sys
from collections.abc import Callable

import gymnasium
import numpy as np

import sevens
from sampling import random_legal
from timing import Spread, in_turns, print_table, rate, ratio

BATCH = 4096
IDS = [next(iter(ids)) for ids in sevens.games.BUILT_IN.values()]
STEPS_PER_CALL = 10
RUNS = 15  # short runs differ by a third on a shared host
# For the first two ids, a change that barely alters play, but forgoes their own compiled kernels.
OTHER_OPTIONS = {"side_deck_size": 13, "chips": 201}


def our_batch(env_id: str, size: int, **arguments: object) -> Callable[[], int]:
    envs = gymnasium.make_vec(env_id, size, opponent="heuristic", **arguments)
    _, info = envs.reset(seed=0)
    keys, ended = itertools.count(), 0

    def work() -> int:
        nonlocal ended, info
        decisions = 0
        for _ in range(STEPS_PER_CALL):
            decisions += size - ended  # a step that only deals the next game is no decision
            actions = random_legal(info["action_mask"], next(keys))
            _, _, terminated, truncated, info = envs.step(actions)
            ended = np.count_nonzero(terminated | truncated)
        assert not info["illegal_action"].any()
        return decisions

    return work


def our_leduc() -> Callable[[], int]:
    games, keys = sevens.new_batch("leduc-poker", BATCH, seed=0, log_moves=False), itertools.count()

    def work() -> int:
        decisions = 0
        for _ in range(STEPS_PER_CALL):
            decisions += BATCH - np.count_nonzero(games.terminated)
            step = games.step(random_legal(games.mask, next(keys)))
        assert not step.illegal_action.any()
        return decisions

    return work


def pgx_leduc() -> Callable[[], int]:
    import jax
    import pgx
    from pgx.experimental import act_randomly, auto_reset

    env = pgx.make("leduc_holdem")
    step_all = jax.vmap(auto_reset(env.step, env.init))

    @jax.jit
    def step(state, key):
        key, for_actions, for_steps = jax.random.split(key, 3)
        actions = act_randomly(for_actions, state.legal_action_mask)
        return step_all(state, actions, jax.random.split(for_steps, BATCH)), key

    key = jax.random.PRNGKey(0)
    state = jax.jit(jax.vmap(env.init))(jax.random.split(key, BATCH))

    def work() -> int:
        nonlocal state, key
        for _ in range(STEPS_PER_CALL):
            state, key = step(state, key)
        state.observation.block_until_ready()
        return STEPS_PER_CALL * BATCH

    return work


def envpool_blackjack() -> Callable[[], int]:
    import envpool

    envs, rng = envpool.make_gymnasium("Blackjack-v1", num_envs=BATCH), np.random.default_rng(0)
    envs.reset()

    def work() -> int:
        for _ in range(STEPS_PER_CALL):
            envs.step(rng.integers(2, size=BATCH, dtype=np.int32))
        return STEPS_PER_CALL * BATCH  # its steps that only reset count, in its favour

    return work


def single(env_id: str, steps: int = 2000) -> Callable[[], int]:
    env = gymnasium.make(env_id)
    env.reset(seed=0)
    rng, masked = random.Random(0), env_id in IDS

    def work() -> int:
        for _ in range(steps):
            legal = env.action_masks().nonzero()[0] if masked else (0, 1)
            _, _, terminated, truncated, _ = env.step(int(legal[int(rng.random() * len(legal))]))
            if terminated or truncated:
                env.reset()
        return steps

    return work


def compare(ours: dict, peers: dict, unit: float, unit_name: str) -> None:
    samples = in_turns({name: rate(work) for name, work in (ours | peers).items()}, RUNS)
    fastest = max(peers, key=lambda peer: Spread.of(samples[peer]).median)
    rows = [
        [
            name,
            f"{Spread.of([s / unit for s in rates]):.2f}",
            f"{ratio(rates, samples[fastest]):.1f}",
        ]
        for name, rates in samples.items()
    ]
    print_table(["env", f"{unit_name} steps a second", f"times {fastest}"], rows)


def leduc() -> None:
    compare({"leduc-poker": our_leduc()}, {"Pgx Leduc": pgx_leduc()}, 1e6, "million")


def batches() -> None:
    ours = {env_id: our_batch(env_id, BATCH) for env_id in IDS}
    for env_id, (name, value) in zip(IDS, OTHER_OPTIONS.items(), strict=False):
        ours[f"{env_id}, {name}={value}"] = our_batch(env_id, BATCH, **{name: value})
    peers = {"Pgx Leduc": pgx_leduc(), "EnvPool Blackjack": envpool_blackjack()}
    compare(ours, peers, 1e6, "million")


def observations() -> None:
    rows = []
    for env_id in IDS:
        works = {name: our_batch(env_id, BATCH, observation=name) for name in ("features", "raw")}
        rates = in_turns({name: rate(work) for name, work in works.items()}, RUNS)
        rows.append([env_id, f"{ratio(rates['raw'], rates['features']):.2f}"])
    print_table(["env", "speed of raw, over features"], rows)


def singles() -> None:
    ours = {env_id: single(env_id) for env_id in IDS}
    compare(ours, {"Blackjack-v1": single("Blackjack-v1")}, 1e3, "thousand")


def peak_bytes(env_id: str, size: int) -> int:
    """The peak resident memory of a fresh process that steps a batch."""
    command = [sys.executable, __file__, env_id, str(size)]
    return int(subprocess.run(command, capture_output=True, check=True, text=True).stdout)


def scale() -> None:
    rows = []
    for env_id in IDS:
        rates = in_turns({size: rate(our_batch(env_id, size)) for size in (BATCH, 10 * BATCH)})
        growth = peak_bytes(env_id, 10 * BATCH) - peak_bytes(env_id, BATCH)
        slowdown = ratio(rates[BATCH], rates[10 * BATCH])
        rows.append([env_id, f"{slowdown:.2f}", f"{growth / (9 * BATCH):,.0f}"])
    print_table(["env", "time a decision, 40,960 over 4,096 games", "bytes a game"], rows)


if __name__ == "__main__":
    from memory import peak_resident

    work = our_batch(sys.argv[1], int(sys.argv[2]))
    for _ in range(5):
        work()
    print(peak_resident())
