# This repo's own site: the manual, beside the wiki of the invented sample in example/.
site_name: oxflow-wiki
site_url: !ENV [SITE_URL, null]

theme:
  name: material
  custom_dir: overrides

plugins:
  - oxflow:
      root: example

nav:
  - Home: index.md
  - Start:
      - getting-started.md
      - glossary.md
  - Use the wiki:
      - wiki.md
      - searching.md
      - commits.md
      - readouts.md
      - checks.md
  - Capture:
      - hooks.md
      - capture.md
      - memory.md
      - reviews-and-agents.md
      - archive.md
  - Publish:
      - publishing.md
      - customising.md
  - Privacy:
      - privacy.md
      - secrets.md
  - File formats:
      - what-goes-where.md
      - plans.md
      - json.md
  - Reference:
      - commands.md
      - settings.md
      - performance.md
      - architecture.md
