"""The compiled engine, written once for all games. Internal: see docs/architecture.md."""
