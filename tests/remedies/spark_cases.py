"""Following this advice needs a cluster, so tests/spark/test_inputs.py does it."""

CASES = []
NEVER_PRINTED = ["spark/__init__.py:_check", "spark/inputs.py:_plan"]
