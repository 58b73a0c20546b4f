"""The same command as `sevens evaluate`."""

import sys

from sevens_agents.cli import main

if __name__ == "__main__":
    main(["evaluate", *sys.argv[1:]])
