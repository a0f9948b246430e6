"""One module for each format of tuning log."""
