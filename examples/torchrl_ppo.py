"""Train masked PPO with TorchRL on the native batch."""

import torch
from tensordict import TensorDict
from tensordict.nn import TensorDictModule
from torchrl.collectors import Collector
from torchrl.envs import ExplorationType
from torchrl.modules import MLP, MaskedCategorical, ProbabilisticActor, ValueOperator
from torchrl.objectives import ClipPPOLoss
from torchrl.objectives.value import GAE

import sevens
import sevens_agents

torch.manual_seed(0)
env = sevens.torchrl_env("sevens/LucklessSeven-v0", 256, opponent="threshold", rounds_to_win=1)
env.set_seed(0)
inputs, outputs = env.rules.observation_space().shape[0], len(env.rules.actions)
actor = ProbabilisticActor(
    TensorDictModule(MLP(inputs, outputs, num_cells=[64, 64]), ["observation"], ["logits"]),
    in_keys={"logits": "logits", "mask": "action_mask"},
    distribution_class=MaskedCategorical,
    default_interaction_type=ExplorationType.RANDOM,
    return_log_prob=True,
)
critic = ValueOperator(MLP(inputs, 1, num_cells=[64, 64]))
advantage = GAE(gamma=1.0, lmbda=0.9, value_network=critic)
ppo = ClipPPOLoss(actor, critic, normalize_advantage=True)
optimiser = torch.optim.Adam(ppo.parameters(), 3e-3)


@torch.no_grad()
def policy(observations, masks, rng):
    return actor(TensorDict(observation=observations, action_mask=masks.astype(bool)))["action"]


def score():
    return sevens_agents.evaluate(policy, env.rules, against="threshold", games=4000)[0].mean


before = score()
collector = Collector(
    env, actor, frames_per_batch=4096, total_frames=25 * 4096, auto_register_policy_transforms=False
)
for batch in collector:
    with torch.no_grad():
        steps = advantage(batch).reshape(-1)
    for _ in range(2):
        for rows in torch.randperm(len(steps)).split(512):
            losses = ppo(steps[rows])
            optimiser.zero_grad()
            (losses["loss_objective"] + losses["loss_critic"] + losses["loss_entropy"]).backward()
            optimiser.step()
print(f"TorchRL PPO: mean return {before:+.3f} before, {score():+.3f} after")
