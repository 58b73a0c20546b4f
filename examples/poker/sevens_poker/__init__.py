"""Kuhn and Leduc poker for Sevens, under OpenSpiel's rules and with its numbers for moves."""
