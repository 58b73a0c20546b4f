"""A released import path."""

from sevens_agents.storage.replays import Replay, load_replay, save_replay

__all__ = ["Replay", "load_replay", "save_replay"]
