"""Estimates by importance sampling, for a network that is too large for exact sums."""
