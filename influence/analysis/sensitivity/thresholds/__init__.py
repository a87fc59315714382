"""Threshold analysis: locating the values of one parameter at which the advice changes."""
