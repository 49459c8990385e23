"""Saved web pages: built docs sites, wikis, help centres and forums."""
