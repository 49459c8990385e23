"""Pure functions on text. Every pattern here runs in time linear in its input."""
