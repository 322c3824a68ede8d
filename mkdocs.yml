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
