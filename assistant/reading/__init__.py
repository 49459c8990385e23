"""Turns bytes into threads and notes, and those into passages. Structure comes from content."""

READER_VERSION = 3
"""Raise it when unchanged files would be read differently: the next update reads them again."""
