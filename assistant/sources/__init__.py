"""Where the corpus comes from: folders and git repositories, and their list in assistant.toml."""
