"""The exact solution without side cards, and exact best responses."""
