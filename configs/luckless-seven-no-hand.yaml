# Self-play alone, on the variant whose exploitability is known exactly.
format_version: 1
game: luckless-seven
options: {hand_size: 0}
steps: 10_000_000
threads: 1
envs: 4096
ppo: {batch_size: 2048, epochs: 1, gae_lambda: 0.4, entropy: 0.1, value_weight: 4}
self_play: true
league: {members: [threshold], snapshots: 2, snapshot_every: 1_000_000, latest_share: 0.7, focus: 8}
evaluation: {every: 10_000_000}
