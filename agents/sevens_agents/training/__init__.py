"""Training with Stable-Baselines3. Read `trainer.py` first."""
