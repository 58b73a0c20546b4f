"""Playing and watching games: the terminal session, and replays as text or as a GIF."""
