"""Turns bytes into threads and notes, and those into passages. Structure comes from content."""
