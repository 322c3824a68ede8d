"""Reads BMAD plans into epic and story records.

Each file is read alone into entries (`tracker`, `tickets`, `story_files`, `files`), the entries are gathered
by epic and story (`merge`) without the private ones (`private`), and each group becomes a record (`reader`).
"""
