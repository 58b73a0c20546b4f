"""The same command as `sevens train`."""

import sys

from sevens_agents.cli import main

if __name__ == "__main__":
    main(["train", *sys.argv[1:]])
