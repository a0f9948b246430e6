"""Turns rows into mail, the report and terminal text."""
