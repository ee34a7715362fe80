"""Loading: sources are read into staging tables, and then stored in one transaction."""
