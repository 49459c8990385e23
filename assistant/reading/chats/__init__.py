"""Group chats, in which several questions and their replies run together."""
