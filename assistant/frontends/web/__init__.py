"""The chat page, the team's tabs and the JSON API."""
