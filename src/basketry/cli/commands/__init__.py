"""The commands. Each reads its files, makes one call to the library and shows the result."""
