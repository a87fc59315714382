"""Asking whether the advice is robust."""
