"""The spread models, the ranking, and the analyses that build on it."""
