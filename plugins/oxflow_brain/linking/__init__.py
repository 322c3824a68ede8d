"""Links between records: what a text cites (`citations`), what that means (`resolver`), and the graph (`graph`)."""
