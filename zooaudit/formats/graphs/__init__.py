"""Readers of model graphs."""
