"""NumPy kernels that work on many tags at once, and their Arrow adapters."""
