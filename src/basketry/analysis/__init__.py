"""Questions that build on mining."""
