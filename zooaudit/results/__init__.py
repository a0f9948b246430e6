"""Benchmark and test results: reading them, their series, budgets and regressions."""
