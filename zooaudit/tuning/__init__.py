"""Tuning logs: reading them, and exporting their best records."""
