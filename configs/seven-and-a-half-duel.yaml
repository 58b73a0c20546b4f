# Self-play from nothing, on rules whose exploitability is known exactly.
format_version: 1
game: seven-and-a-half-duel
algorithm: mmd
steps: 8_000_000
envs: 2048
rollout_steps: 8
critic: central
learning_rate: 4e-3
temperature: 0.5
ppo: {batch_size: 2048, epochs: 1, gae_lambda: 0.5, entropy: 0.1, final_entropy: 0.03}
kl: {weight: 0.05}
evaluation: {exploitability: true, every: 8_000_000}
