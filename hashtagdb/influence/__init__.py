"""Ranking by influence: SQL bins the posts and builds the pairs, and UDFs do the entropy sums."""
