"""From outputs to files: `renderer` makes them, `writer` writes a draft, and `output_folder` puts that in place."""
