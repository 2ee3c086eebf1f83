"""Every sentence and table that people read. It names the model's types, but never loads them."""
