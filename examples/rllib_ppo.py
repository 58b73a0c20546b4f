"""Train masked PPO with RLlib, on a Ray that keeps to this machine."""

import torch
from ray import tune
from ray.rllib.algorithms.ppo import PPOConfig
from ray.rllib.core.rl_module import RLModuleSpec
from ray.rllib.examples.rl_modules.classes.action_masking_rlm import ActionMaskingTorchRLModule

import sevens
import sevens_agents
from sevens_agents.local_ray import ray_session

OPTIONS = {"rounds_to_win": 1, "pool": ["+3", "-3", "+-1", "+-2"], "side_deck_size": 4}
RULES = sevens.Rules("luckless-seven", **OPTIONS)


def score(module):
    def policy(observations, masks, rng):
        view = {"observations": torch.tensor(observations), "action_mask": torch.tensor(masks)}
        logits = module.forward_inference({"obs": view})["action_dist_inputs"]
        return torch.distributions.Categorical(logits=logits).sample()

    return sevens_agents.evaluate(policy, RULES, against="threshold", games=4000)[0].mean


with ray_session():
    tune.register_env("sevens", lambda given: sevens.rllib_env("sevens/LucklessSeven-v0", **given))
    algorithm = (
        PPOConfig()
        .environment("sevens", env_config={"opponent": "threshold", "illegal": "raise", **OPTIONS})
        .env_runners(num_env_runners=0, num_envs_per_env_runner=32)
        .rl_module(
            rl_module_spec=RLModuleSpec(ActionMaskingTorchRLModule),
            model_config={"fcnet_hiddens": [64, 64], "vf_share_layers": False},
        )
        .training(lr=3e-3, train_batch_size_per_learner=2048, minibatch_size=256, num_epochs=3)
        .training(gamma=1.0, lambda_=0.8, use_kl_loss=False)
        .debugging(seed=0)
        .build_algo()
    )
    before = score(algorithm.get_module())
    for _ in range(10):
        algorithm.train()
    print(
        f"RLlib PPO: mean return {before:+.3f} before, {score(algorithm.get_module()):+.3f} after"
    )
    algorithm.stop()
