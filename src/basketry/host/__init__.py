"""The machine and the process that the library runs in."""
