"""Solve a small duel with OpenSpiel's CFR+, and measure how far a baseline is from that."""

import pyspiel
from open_spiel.python.algorithms import exploitability

import sevens
import sevens_agents

game = sevens.open_spiel_game("seven-and-a-half", seats=2, max_duels=1, ante=2, pack={2: 22, 5: 22})
tree = pyspiel.convert_to_cached_tree(game)  # Python is then asked about each position once
solver = pyspiel.CFRPlusSolver(tree)
before = pyspiel.exploitability(tree, solver.average_policy())
for _ in range(200):
    solver.evaluate_and_update_policy()
after = pyspiel.exploitability(tree, solver.average_policy())
print(f"CFR+: exploitability {before:.5f} before, {after:.5f} after")

heuristic = game.policy(sevens_agents.load("heuristic", game.rules))
print(f"heuristic: exploitability {exploitability.exploitability(game, heuristic):.5f}")
