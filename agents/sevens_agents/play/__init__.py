"""Playing and watching games: the session, the terminal, and replays as text or as a GIF."""
