"""The chat bots: one core, and an adapter for each platform."""
