"""Splits a thread into its question and replies, and finds whom the page itself believes."""
