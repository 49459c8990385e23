"""Sources that are fetched over HTTP into a folder of the workspace, and then read like any other."""
