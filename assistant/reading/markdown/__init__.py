"""Markdown and its dialects: GitHub, MkDocs, Docusaurus and MDX, MyST and Yuque."""
