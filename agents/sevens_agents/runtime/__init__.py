"""The process around a command: its output, signals, threads and Ray."""
