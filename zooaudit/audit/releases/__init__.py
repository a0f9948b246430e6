"""Releases: naming a run, what changed between two states of the zoo, and the bill of materials."""
