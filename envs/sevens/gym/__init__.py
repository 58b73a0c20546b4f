"""The games as Gymnasium envs and vector envs."""
