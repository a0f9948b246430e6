"""Containers: each gives the tables of a file, with the place of every row, and knows no metric."""
