"""Exact best responses and equilibria, for any game that is small enough."""
