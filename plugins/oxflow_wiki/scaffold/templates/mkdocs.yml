site_name: %site_name%
site_dir: %site_dir%

# The plugin reads the whole repo. This folder is only for ordinary MkDocs pages, such as an index.md for the home page.
docs_dir: %pages_dir%

theme:
  name: material

plugins:
  - oxflow
