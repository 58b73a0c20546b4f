"""The learner that runs Stable-Baselines3's algorithms."""
