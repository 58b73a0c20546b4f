"""A run's evaluations so far, and the CSV, TensorBoard events and picture made from them."""

import csv
import io
import time
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from sevens_agents.files import write_file

# One evaluation: step, seconds, score, `training` (figures by name) and `results`
# (opponent, mean, low and high for each opponent).
Entry = dict[str, Any]


def scalars(entry: Entry) -> dict[str, float]:
    flat = {"seconds": entry["seconds"], "eval/score": entry["score"]}
    for result in entry["results"]:
        flat |= {f"eval/{result['opponent']}/{key}": result[key] for key in ("mean", "low", "high")}
    return flat | {f"train/{name}": value for name, value in entry["training"].items()}


def write_csv(path: Path, history: Sequence[Entry]) -> None:
    rows = [{"step": entry["step"], **scalars(entry)} for entry in history]
    text = io.StringIO()
    writer = csv.DictWriter(text, list(dict.fromkeys(name for row in rows for name in row)))
    writer.writeheader()
    writer.writerows(rows)
    write_file(path, text.getvalue())


class EventLog:
    """One TensorBoard file. It starts afresh, so a resumed run shows no step twice."""

    def __init__(self, folder: Path) -> None:
        self._path = folder / f"events.out.tfevents.{time.time_ns()}.sevens"
        self._written = 0

    def extend(self, history: Sequence[Entry]) -> None:
        from tensorboard.compat.proto.event_pb2 import Event
        from tensorboard.compat.proto.summary_pb2 import Summary
        from tensorboard.summary.writer.record_writer import RecordWriter

        events = []
        if not self._path.exists():
            self._path.parent.mkdir(exist_ok=True)
            for old in self._path.parent.glob("events.out.tfevents.*.sevens"):
                old.unlink()
            events.append(Event(wall_time=time.time(), file_version="brain.Event:2"))
        for entry in history[self._written :]:
            values = [Summary.Value(tag=k, simple_value=v) for k, v in scalars(entry).items()]
            events.append(
                Event(wall_time=entry["time"], step=entry["step"], summary=Summary(value=values))
            )
        with self._path.open("ab") as file:
            for event in events:
                RecordWriter(file).write(event.SerializeToString())
        self._written = len(history)


def draw_curve(path: Path, history: Sequence[Entry], title: str, unit: str) -> None:
    from matplotlib.figure import Figure
    from matplotlib.ticker import EngFormatter

    figure = Figure(figsize=(7, 4), layout="constrained")
    axes = figure.subplots()
    steps = [entry["step"] for entry in history]
    lines, names = [], []
    for results in zip(*(entry["results"] for entry in history), strict=True):
        mean, low, high = ([result[key] for result in results] for key in ("mean", "low", "high"))
        lines += axes.plot(steps, mean, marker="o", markersize=3)
        axes.fill_between(steps, low, high, color=lines[-1].get_color(), alpha=0.2, linewidth=0)
        names.append(f"against {results[0]['opponent']}")
    for label in axes.legend(lines, names).get_texts():
        label.set_parse_math(False)
    axes.axhline(0, color="grey", linewidth=0.8)
    axes.xaxis.set_major_formatter(EngFormatter())
    axes.set(title=title, xlabel="steps", ylabel=f"mean return ({unit}), 95% interval", xlim=0)
    axes.grid(alpha=0.3)
    picture = io.BytesIO()
    figure.savefig(picture, format="png", dpi=120)
    write_file(path, picture.getvalue())
