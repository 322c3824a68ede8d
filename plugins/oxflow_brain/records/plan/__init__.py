"""Reads BMAD plans into epic and story records.

Each file is read alone into entries (`tracker`, `tickets`, `story_files`, `epic_documents`), the entries are gathered
by epic and story (`merge`), and each group becomes a record (`reader`).
"""
