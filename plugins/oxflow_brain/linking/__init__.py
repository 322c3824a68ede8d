"""Links between records: what a text says (`references`), what that means (`resolver`), and the graph (`linker`)."""
