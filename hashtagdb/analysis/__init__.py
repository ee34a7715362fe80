"""What every analysis shares: its options, the data that it sees, and its stored runs."""
