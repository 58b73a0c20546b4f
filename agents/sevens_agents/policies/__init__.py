"""What an agent is, and the kinds that fit any game: networks, outside models and users' code."""
