"""Operator catalogs: reading them, and how they changed."""
