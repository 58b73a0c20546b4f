"""Exact solutions, best responses and the planning expert."""
