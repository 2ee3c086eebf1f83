"""One module for each layout: how to recognise it, and how its columns give items."""
