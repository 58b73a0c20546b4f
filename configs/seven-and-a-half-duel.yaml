# Self-play from nothing, on rules whose exploitability is known exactly.
format_version: 1
game: seven-and-a-half-duel
algorithm: nash_pg
steps: 48_000_000
envs: 2048
rollout_steps: 8
temperature: 0.8
ppo: {batch_size: 4096, epochs: 1, gae_lambda: 0.7, entropy: 0.05, final_entropy: 0.02}
kl: {weight: 0.3, refresh_every: 1_500_000}
evaluation: {exploitability: true, every: 24_000_000}
