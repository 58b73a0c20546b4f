"""A trained network as an agent. It runs on NumPy, so playing it needs no torch."""

from collections.abc import Mapping, Sequence
from typing import Any, Self

import numpy as np

from sevens.engine.jit import kernel
from sevens.engine.records import Floats, Masks
from sevens.errors import SevensError, brief
from sevens.rules import Rules, engine_of
from sevens_agents.agent import ActionAgent, differing_options, require_game
from sevens_agents.agent_files import Stored, StoredAgent, observation_layout
from sevens_agents.tensor_files import Tensors

Layer = tuple[Floats, Floats]  # weights (inputs by outputs) and biases

# How outputs become a move: sampled as logits; or the best, as action values; or sampled from all
# actions with a masked one replaced by the first legal, as a learner without masks was trained.
OUTPUTS = ("logits", "values", "unmasked_logits")


@kernel
def masked_softmax(scores: Floats, masks: Masks) -> None:
    """In place. Most actions are masked, so this beats whole-array arithmetic."""
    for row in range(len(scores)):
        highest, total = -np.inf, 0.0
        for action in range(scores.shape[1]):
            if masks[row, action]:
                highest = max(highest, scores[row, action])
        for action in range(scores.shape[1]):
            scores[row, action] = np.exp(scores[row, action] - highest) if masks[row, action] else 0
            total += scores[row, action]
        for action in range(scores.shape[1]):
            scores[row, action] /= total


class NetworkAgent(ActionAgent, StoredAgent):
    """Dense layers with ReLU between them."""

    kind = "network"

    def __init__(
        self,
        name: str,
        rules: Rules,
        layers: Sequence[Layer],
        output: str = "logits",
        training: Mapping[str, Any] | None = None,
    ) -> None:
        self.name, self.rules, self.output = name, rules, output
        self.training = dict(training or {})
        self.layers = [
            (np.array(weights, np.float32, order="C"), np.array(biases, np.float32))
            for weights, biases in layers
        ]
        width = engine_of(rules).layout.size
        for weights, biases in self.layers:
            if biases.ndim != 1 or weights.shape != (width, len(biases)):
                raise SevensError("its layers do not fit together")
            if not (np.isfinite(weights).all() and np.isfinite(biases).all()):
                raise SevensError("its weights are not all finite; training may have diverged")
            width = len(biases)
        if not layers or width != len(rules.actions) or output not in OUTPUTS:
            raise SevensError("its outputs do not fit the game's actions")

    def check_rules(self, rules: Rules) -> None:
        if rules == self.rules:
            return
        require_game(self.name, self.rules.name, rules)
        same_layout = observation_layout(rules) == observation_layout(self.rules)
        if not same_layout or rules.actions != self.rules.actions:
            raise SevensError(
                f"the agent {brief(self.name)} was trained with "
                f"{', '.join(differing_options(self.rules, rules).values())}, so its "
                f"{'actions' if same_layout else 'observations'} do not fit: "
                "use its own options, or train an agent for these"
            )

    def action_probabilities(self, observations: Floats, masks: Masks) -> Floats:
        scores = observations
        for depth, (weights, biases) in enumerate(self.layers):
            if depth:
                np.maximum(scores, 0, out=scores)
            scores = scores @ weights
            scores += biases
        if self.output == "logits":
            masked_softmax(scores, masks)
            return scores
        rows = np.arange(len(scores))
        if self.output == "values":
            chosen = scores.argmax(axis=1)
            scores[:] = 0
            scores[rows, chosen] = 1
        else:
            masked_softmax(scores, np.ones_like(masks))
        replaced = (scores * (masks == 0)).sum(axis=1)
        scores *= masks
        scores[rows, masks.argmax(axis=1)] += replaced
        return scores

    def contents(self) -> tuple[Mapping[str, Any], Tensors]:
        tensors: Tensors = {}
        for depth, (weights, biases) in enumerate(self.layers):
            tensors |= {f"{depth}.weights": weights, f"{depth}.biases": biases}
        return {"output": self.output, "training": self.training}, tensors

    @classmethod
    def restore(cls, stored: Stored) -> Self:
        tensors, details = stored.tensors, stored.details
        layers = [
            (tensors[f"{depth}.weights"], tensors[f"{depth}.biases"])
            for depth in range((len(tensors) + 1) // 2)
        ]
        return cls(stored.name, stored.rules, layers, details["output"], details["training"])
