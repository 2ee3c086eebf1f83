"""Charts as plain Plotly specifications, which the report embeds and `bk.plot` makes figures of."""
