site_name: %site_name%
site_dir: %site_dir%

# The plugin reads the whole repo. This folder is only for ordinary MkDocs pages, such as an index.md for the home page.
docs_dir: %pages_dir%

theme:
  name: material

plugins:
  - oxflow

# Stops a builder such as Zensical, which skips the plugin and would publish private pages.
markdown_extensions:
  - oxflow_wiki.only_with_its_plugin
