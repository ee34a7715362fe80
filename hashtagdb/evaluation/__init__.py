"""How close each method comes to a truth."""
