"""Runs SQL checks and expectation suites on a connection, and keeps findings and incidents."""
