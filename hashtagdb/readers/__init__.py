"""Readers that convert files and data frames to rows, without assigning roles to columns."""
