"""Profiles: where the time of one inference goes, by operator."""
