"""Files on disk: written whole or not at all, and read with their version checked."""
