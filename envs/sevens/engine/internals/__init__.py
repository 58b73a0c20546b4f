"""All that reaches into Numba's internals, which is why its version is capped."""
