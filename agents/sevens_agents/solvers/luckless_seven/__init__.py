"""Luckless Seven: the exact solution without side cards, best responses, and the expert."""
