"""The values that take luck out of a score."""
