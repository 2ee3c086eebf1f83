"""Every option, declared once. It loads without NumPy or Polars, so the help shows at once."""
