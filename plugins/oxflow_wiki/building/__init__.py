"""From outputs to files: `maker` makes their bytes, and `writer` writes those that `reuse` cannot keep."""
