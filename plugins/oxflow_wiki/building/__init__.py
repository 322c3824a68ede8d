"""From outputs to files: `renderer` makes them, and `output_folder` puts them in place."""
