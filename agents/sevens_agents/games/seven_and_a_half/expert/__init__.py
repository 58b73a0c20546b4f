"""The expert: the best reply to a model of its opponents."""
