format_version: 1
game: luckless-seven
options: {deck: build}
steps: 3_000_000
opponents: [heuristic]
warm_start: {teacher: expert, steps: 1_000_000, epochs: 1, smoothing: 0.01}
learning_rate: 7e-4
ppo: {gae_lambda: 0.5, entropy: 0.01}
evaluation: {every: 1_000_000}
