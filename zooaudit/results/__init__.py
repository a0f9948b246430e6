"""Benchmark and test results: reading them, their series and regressions."""
