"""Playing and watching games: the session, the terminal, the browser, and replays."""
