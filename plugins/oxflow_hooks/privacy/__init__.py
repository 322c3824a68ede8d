"""Finds private text in a chat by its content, however a command was spelt.

`files` gathers what the wiki hides, with `excerpts` of what is too large. `words` matches text against that, and a
`survey` says what one chat was shown.
"""
