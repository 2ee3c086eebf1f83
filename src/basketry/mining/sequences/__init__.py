"""The order of each customer's purchases: frequent sequences, and what is bought later."""
