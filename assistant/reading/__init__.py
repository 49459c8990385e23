"""Turns bytes into threads and notes, and assigns no trust. Structure comes from content."""

READER_VERSION = 6
"""Raise it when unchanged files would be read differently: the next update reads them again."""
