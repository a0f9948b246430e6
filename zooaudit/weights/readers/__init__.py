"""One module for each format of checkpoint."""
