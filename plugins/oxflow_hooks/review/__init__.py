"""Reviews that start from the author's intent: context and diff -> a reviewer's report -> a review record."""
