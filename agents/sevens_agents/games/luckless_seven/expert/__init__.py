"""The expert: a search over the next draws, valued by a simpler game."""
