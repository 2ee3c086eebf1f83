"""Lets `python -m basketry` stand for the `basketry` program."""

from basketry.cli import main

if __name__ == "__main__":
    main()
