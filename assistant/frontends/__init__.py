"""Ways in for people and programs. They hold no answering logic."""
