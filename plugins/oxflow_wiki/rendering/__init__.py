"""From Markdown and templates to HTML: `markdown` parses and sanitises, `prose` links, and `templates` lays out."""
