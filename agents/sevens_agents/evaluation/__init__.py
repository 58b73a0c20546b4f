"""Playing agents against each other, and what the results mean."""
