"""Model graphs: reading them, whether they load, and how they were edited."""
