"""From outputs to files: `renderer` makes their bytes, and `writer` writes those that have changed."""
