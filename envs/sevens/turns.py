"""A released import path."""

from sevens.core.decisions import DecisionBatch

Turns = DecisionBatch
