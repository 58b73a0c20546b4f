"""A training run, from top to bottom."""

import contextlib
import signal
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from sevens.errors import SevensError
from sevens.rules import engine_of
from sevens_agents.agent import Agent
from sevens_agents.evaluation.scoring import score
from sevens_agents.files import reason
from sevens_agents.training import run_folder
from sevens_agents.training.checkpoint import Standing, load_checkpoint, save_checkpoint
from sevens_agents.training.config import Config
from sevens_agents.training.history import Entry, EventLog, draw_curve, write_csv
from sevens_agents.training.learner import SELECTION, Learner, crossed, derived_seed, load_agents

SECONDS_BETWEEN_CHECKPOINTS = 30


class Stopped(Exception):  # noqa: N818 - it is a request, not an error
    """A signal ended the run, after a checkpoint."""

    def __init__(self, signal: int, step: int) -> None:
        super().__init__(signal, step)
        self.signal, self.step = signal, step


def train(
    config: Config,
    out: Path,
    *,
    resume: bool = False,
    progress: Callable[[int], object] = lambda steps: None,
    say: Callable[[str], object] = lambda text: None,
) -> Standing:
    """Train into a run folder. With `resume`, go on from its checkpoint, if it has one."""
    run_folder.check_usable(out, config, resume)
    started = time.monotonic()
    learner = Learner(config)
    judges = load_agents(config.evaluation.against or config.opponents, config)

    with run_folder.claim(out, config, resume), _noting_signals() as signals:
        standing, events = Standing(), EventLog(out / run_folder.EVENTS)
        if (out / run_folder.CHECKPOINT).exists():
            standing = load_checkpoint(out / run_folder.CHECKPOINT, learner)
            say(f"Resuming from step {learner.step:,}.")
            progress(learner.step)
            _publish(out, learner, standing, events)
        elif resume:
            say(f"{out} has no checkpoint yet, so this starts from step 0.")
        started -= standing.seconds
        saved = drawn = time.monotonic()

        while not learner.finished and not signals:
            before = learner.step
            figures = learner.advance()
            progress(learner.step - before)
            standing.seconds = time.monotonic() - started
            evaluating = (
                learner.finished
                or before < learner.warm_steps <= learner.step
                or crossed(before, learner.step, config.evaluation.every)
            )
            if evaluating:
                say(_describe(_evaluate(learner, judges, standing, figures)))
            if evaluating or time.monotonic() > saved + SECONDS_BETWEEN_CHECKPOINTS:
                save_checkpoint(out / run_folder.CHECKPOINT, learner, standing)
                _publish(out, learner, standing, events)
                saved = time.monotonic()
            if evaluating and time.monotonic() > drawn + SECONDS_BETWEEN_CHECKPOINTS:
                _draw(out, config, standing)
                drawn = time.monotonic()

        _draw(out, config, standing)
        if not learner.finished:
            save_checkpoint(out / run_folder.CHECKPOINT, learner, standing)
            _publish(out, learner, standing, events)
            raise Stopped(signals[0], learner.step)
    return standing


def _evaluate(
    learner: Learner, judges: Sequence[Agent], standing: Standing, figures: dict[str, float]
) -> Entry:
    """Score the present agent, always on the same deals, and keep it if it is the best so far."""
    config, agent = learner.config, learner.agent("learner")
    seed = derived_seed(config.seed, SELECTION)
    results = [
        score(
            agent,
            judge,
            config.rules,
            config.evaluation.games,
            seed,
            correct_luck=config.remove_luck,
        )
        for judge in judges
    ]
    entry: Entry = {
        "step": learner.step,
        "seconds": round(standing.seconds, 2),
        "time": time.time(),
        "score": sum(result.mean for result in results) / len(results),
        "results": [
            {"opponent": r.opponent, "mean": r.mean, "low": r.low, "high": r.high} for r in results
        ],
        "training": figures,
    }
    if all(entry["score"] >= earlier["score"] for earlier in standing.history):
        standing.best = agent
    standing.history.append(entry)
    return entry


def _describe(entry: Entry) -> str:
    scores = (f"{result['mean']:+.3f} against {result['opponent']}" for result in entry["results"])
    return f"step {entry['step']:>11,}  {entry['seconds']:6.0f} s  {', '.join(scores)}"


def _publish(out: Path, learner: Learner, standing: Standing, events: EventLog) -> None:
    """Write the files that follow from the checkpoint."""
    last = learner.agent("last")
    last.save(out / run_folder.LAST_AGENT)
    (standing.best or last).save(out / run_folder.BEST_AGENT)
    write_csv(out / run_folder.PROGRESS, standing.history)
    try:
        events.extend(standing.history)
    except OSError as error:
        raise SevensError(f"cannot write {out / run_folder.EVENTS}: {reason(error)}") from None


def _draw(out: Path, config: Config, standing: Standing) -> None:
    if standing.history:
        title = f"{config.game}, {config.algorithm}, seed {config.seed}"
        unit = engine_of(config.rules).game.RETURN_UNIT
        draw_curve(out / run_folder.CURVE, standing.history, title, unit)


@contextlib.contextmanager
def _noting_signals() -> Iterator[list[int]]:
    """Let the rollout under way finish after Ctrl-C or SIGTERM. A second signal acts at once."""
    received: list[int] = []
    on_main_thread = threading.current_thread() is threading.main_thread()
    usual = {n: signal.getsignal(n) for n in (signal.SIGINT, signal.SIGTERM) if on_main_thread}

    def restore() -> None:
        for number, handler in usual.items():
            signal.signal(number, handler or signal.SIG_DFL)

    def note(number: int, frame: object) -> None:
        received.append(number)
        restore()

    for number in usual:
        signal.signal(number, note)
    try:
        yield received
    finally:
        restore()
