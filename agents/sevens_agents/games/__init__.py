"""A folder for each game: its expert, exact solver, luck model, charts and champions."""
