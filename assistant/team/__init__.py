"""The team's own data: what was asked, what people thought of it, and what maintainers decided."""
