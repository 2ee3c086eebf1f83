"""Benchmarks of basketry beside its peers. Run `python -m benchmarks --help`."""
