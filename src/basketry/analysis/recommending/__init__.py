"""What to offer next: for a basket, for a product's page, and how often that is right."""
