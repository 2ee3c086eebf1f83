"""Every kind of input, opened as rows and columns."""
