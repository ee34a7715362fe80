"""The command line: each command wraps the method of the same name."""
