"""A process's own peak memory."""

from pathlib import Path


def peak_resident() -> int:
    """In bytes, on Linux. Unlike `ru_maxrss`, this is not inherited from the parent process."""
    status = Path("/proc/self/status").read_text()
    return int(status.split("VmHWM:")[1].split()[0]) * 1024
