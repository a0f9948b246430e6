"""Readers of operator catalogs."""
