"""Full-text search with filters. The site writes the same index to files, and its scripts ask it the same way.

Only `indexing` needs a brain, so a saved index answers without importing one. The constants that have no
underscore are also written to the scripts' `search/rules.js`.
"""
