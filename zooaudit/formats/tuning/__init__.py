"""Readers of tuning logs."""
