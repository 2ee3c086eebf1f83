"""Frozen data, and how it was made."""
