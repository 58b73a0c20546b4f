format_version: 1
game: luckless-seven
steps: 3_000_000
opponents: [heuristic]
warm_start: {teacher: heuristic, steps: 300_000}
