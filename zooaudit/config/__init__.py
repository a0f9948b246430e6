"""`zooaudit.toml`: loading it, and applying it to paths."""
