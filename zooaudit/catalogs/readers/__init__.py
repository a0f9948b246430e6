"""One module for each format of catalog."""
