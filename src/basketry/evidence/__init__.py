"""Which rules to believe."""
