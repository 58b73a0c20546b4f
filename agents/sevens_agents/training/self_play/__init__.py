"""The learner in plain torch, which learns from every seat. Read `learner.py` first."""
