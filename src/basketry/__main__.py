"""The `basketry` program, which is also `python -m basketry`."""

import signal


def main() -> None:
    """Hold back Ctrl-C while the command line is imported, until it can be taken quietly."""
    if hasattr(signal, "pthread_sigmask"):
        signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
    from basketry import cli

    cli.main()


if __name__ == "__main__":
    main()
