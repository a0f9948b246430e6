"""One JSON Schema per format and version, and one for the config."""
