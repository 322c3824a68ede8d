# The best case of Material and Zensical. A full nav takes minutes; this one leaves the recaps unreachable.
site_name: Benchmark

nav:
  - index.md
  - planning-artifacts/epics.md
  - team/devs/alice.md

theme:
  name: material
  font: false

plugins:
  - search

markdown_extensions:
  - admonition
  - footnotes
  - tables
  - pymdownx.highlight
  - pymdownx.superfences
  - toc
