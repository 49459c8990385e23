"""What trackers, forums, chats and notebooks save as JSON."""
