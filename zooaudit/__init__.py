"""The nightly auditor for a model zoo."""
