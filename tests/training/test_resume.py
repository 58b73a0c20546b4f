"""Real processes, really killed."""

import csv
import json
import resource
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pytest
import safetensors.numpy
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

from sevens_agents.training.config import load_config
from sevens_agents.training.trainer import train

pytestmark = pytest.mark.filterwarnings("ignore:.*(warm.start|will have no effect)")

CONFIG = """
game: luckless-seven
steps: 24_576
envs: 64
rollout_steps: 8
threads: 1
self_play: yes
league: {members: [random], snapshots: 2, snapshot_every: 1024}
warm_start: {steps: 3072}
evaluation: {every: 2048, games: 100}
"""


def start(config, out, **keywords):
    command = [sys.executable, "-m", "sevens_agents", "train", config, "--out", out, "--resume"]
    return subprocess.Popen(
        command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True, **keywords
    )


def wait_for_evaluations(process, count):
    lines = (line for line in process.stdout if line.startswith("step"))
    for _ in range(count):
        assert next(lines, None), process.stderr.read()


def logged(run):
    with (run / "progress.csv").open() as file:
        rows = [row | {"seconds": None} for row in csv.DictReader(file)]
    events = EventAccumulator(str(run / "tensorboard")).Reload().Scalars("eval/score")
    return rows, sorted((event.step, event.value) for event in events)


def assert_same_run(first, second):
    for name in ("last.safetensors", "best.safetensors", "checkpoint.safetensors"):
        ours, theirs = (safetensors.numpy.load_file(run / name) for run in (first, second))
        assert ours.keys() == theirs.keys()
        assert all(np.array_equal(ours[key], theirs[key]) for key in ours), name
    assert logged(first) == logged(second)


def test_a_run_broken_in_every_way_ends_like_an_unbroken_one(cli, tmp_path):
    config, run = tmp_path / "config.yaml", tmp_path / "broken"
    config.write_text(CONFIG)
    train(load_config(config), tmp_path / "unbroken")

    with start(config, run) as process:
        wait_for_evaluations(process, 1)
        process.send_signal(signal.SIGSTOP)
        second = cli("train", config, "--out", run, "--resume")
        process.send_signal(signal.SIGINT)
        process.send_signal(signal.SIGCONT)
        out, err = process.communicate()
    assert second.status == 2
    assert "in use" in second.err
    assert process.returncode == 130
    assert "--resume" in out
    assert "Traceback" not in err

    for number, status in ((signal.SIGKILL, -9), (signal.SIGTERM, 143)):
        with start(config, run) as process:
            wait_for_evaluations(process, 2)  # the line comes just before a checkpoint is written
            process.send_signal(number)
            process.communicate()
        assert process.returncode == status

    # A limit on file size fails a write halfway, as a full disk does.
    whole = (run / "checkpoint.safetensors").read_bytes()
    limit = (len(whole) * 2 // 3,) * 2
    with start(
        config, run, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, limit)
    ) as process:
        _, err = process.communicate()
    assert process.returncode == 2
    assert "cannot write" in err
    assert "Traceback" not in err
    assert (run / "checkpoint.safetensors").read_bytes() == whole

    status, out, _ = cli("train", run / "config.yaml", "--out", run, "--resume")
    assert status == 0
    assert "Resuming from step" in out
    assert_same_run(run, tmp_path / "unbroken")
    assert not list(run.glob(".*.partial"))


def train_until(config, out, step, resume=False):
    done = 0

    def crash(steps):
        nonlocal done
        done += steps
        if done > step:
            raise InterruptedError

    with pytest.raises(InterruptedError):
        train(config, out, progress=crash, resume=resume)


SMALL = (
    "steps=4096 envs=64 rollout_steps=8 threads=1 evaluation.every=512 evaluation.games=40".split()
)


@pytest.mark.parametrize(("algorithm", "step"), [("maskable_ppo", 600), ("ppo", 3000)])
def test_resuming_seven_and_a_half_within_and_after_the_warm_start(tmp_path, algorithm, step):
    config = load_config("seven-and-a-half", [*SMALL, f"algorithm={algorithm}"])
    train(config, tmp_path / "unbroken")
    train_until(config, tmp_path / "broken", step)
    train(config, tmp_path / "broken", resume=True)
    assert_same_run(tmp_path / "broken", tmp_path / "unbroken")


def test_dqn_goes_on_from_its_step(tmp_path):
    config, said = load_config("luckless-seven", [*SMALL, "algorithm=dqn"]), []
    train_until(config, tmp_path, 2100)
    standing = train(config, tmp_path, resume=True, say=said.append)
    assert said[0] == "Resuming from step 2,048."
    assert [entry["step"] for entry in standing.history] == list(range(512, 4097, 512))


def test_a_damaged_checkpoint_is_named_and_left_alone(cli, tmp_path):
    train_until(load_config("luckless-seven", SMALL), tmp_path, 600)
    checkpoint = tmp_path / "checkpoint.safetensors"
    half = checkpoint.read_bytes()[:50_000]
    checkpoint.write_bytes(half)
    status, _, err = cli("train", tmp_path / "config.yaml", "--out", tmp_path, "--resume")
    assert status == 2
    assert "checkpoint.safetensors is damaged" in err
    assert checkpoint.read_bytes() == half


def files_of(run):
    return {p: (p.read_bytes(), p.stat().st_mtime_ns) for p in run.rglob("*") if p.is_file()}


def flip_a_bit(path, name):
    """In the exponent of an array's first number."""
    stored = bytearray(path.read_bytes())
    header_size = int.from_bytes(stored[:8], "little")
    start = json.loads(stored[8 : 8 + header_size])[name]["data_offsets"][0]
    stored[8 + header_size + start + 3] ^= 1
    path.write_bytes(stored)


def test_a_finished_run_is_left_as_it_is_whatever_became_of_its_checkpoint(cli, tmp_path):
    config = load_config("luckless-seven", SMALL)
    history = train(config, tmp_path).history
    resume = "train", tmp_path / "config.yaml", "--out", tmp_path, "--resume"
    before = files_of(tmp_path)
    assert train(config, tmp_path, resume=True).history == history
    assert files_of(tmp_path) == before

    flip_a_bit(tmp_path / "checkpoint.safetensors", "best/0.weights")
    before = files_of(tmp_path)
    assert "checkpoint.safetensors is damaged" in cli(*resume).err
    assert files_of(tmp_path) == before

    (tmp_path / "checkpoint.safetensors").unlink()
    before = files_of(tmp_path)
    assert "is finished" in cli(*resume).out
    assert files_of(tmp_path) == before


def test_a_damaged_agent_is_refused_and_resume_writes_it_again(cli, tmp_path):
    train(load_config("luckless-seven", SMALL), tmp_path)
    best = tmp_path / "best.safetensors"
    sound = best.read_bytes()
    flip_a_bit(best, "0.weights")
    assert "best.safetensors is damaged" in cli("evaluate", tmp_path).err
    assert cli("train", tmp_path / "config.yaml", "--out", tmp_path, "--resume").status == 0
    assert best.read_bytes() == sound


def test_a_checkpoint_without_a_checksum_never_replaces_the_file_of_its_best_agent(tmp_path):
    run = shutil.copytree(Path(__file__).parents[1] / "fixtures" / "run-v1", tmp_path / "run")
    sound = (run / "best.safetensors").read_bytes()
    flip_a_bit(run / "checkpoint.safetensors", "best/0.weights")
    train_until(load_config(run / "config.yaml"), run, 512, resume=True)
    assert (run / "best.safetensors").read_bytes() == sound


def test_a_run_that_has_lost_its_checkpoint_does_not_start_over_on_its_agents(cli, tmp_path):
    train_until(load_config("luckless-seven", SMALL), tmp_path, 600)
    (tmp_path / "checkpoint.safetensors").unlink()
    before = files_of(tmp_path)
    outcome = cli("train", tmp_path / "config.yaml", "--out", tmp_path, "--resume")
    assert (outcome.status, "has lost its checkpoint" in outcome.err) == (2, True)
    assert files_of(tmp_path) == before


def test_a_tensorboard_that_is_running_follows_a_resumed_run(tmp_path):
    config = load_config("luckless-seven", SMALL)
    train_until(config, tmp_path, 1100)
    watching = EventAccumulator(str(tmp_path / "tensorboard")).Reload()
    assert [event.step for event in watching.Scalars("eval/score")] == [512, 1024]
    time.sleep(1)  # TensorBoard orders files by the second in their names
    train(config, tmp_path, resume=True)
    steps = [event.step for event in watching.Reload().Scalars("eval/score")]
    assert steps == list(range(512, 4097, 512))
