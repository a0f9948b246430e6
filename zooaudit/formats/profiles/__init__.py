"""Readers of per-operator profiles."""
