"""Results as Rich tables and lines that fit 80 columns."""
