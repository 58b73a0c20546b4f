"""The exact solution of one duel, and exact best responses."""
