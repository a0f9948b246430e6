"""The Prefect flows and their schedule."""
