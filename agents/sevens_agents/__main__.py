"""`python -m sevens_agents` is the `sevens` command."""

from sevens_agents.cli import main

main()
