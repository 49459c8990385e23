"""The Feishu bot, over its long connection."""
