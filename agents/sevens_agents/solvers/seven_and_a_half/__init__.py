"""The Seven and a Half expert, and the exact solution of one duel."""
