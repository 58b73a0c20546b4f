"""Training runs and sweeps. Read `trainer.py` first."""
