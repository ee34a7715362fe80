"""Networks and posts whose truth is known."""
