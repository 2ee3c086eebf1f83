"""Results as files, charts and pages."""
