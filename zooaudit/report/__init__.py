"""The HTML report of the whole zoo."""
