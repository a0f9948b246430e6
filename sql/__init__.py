"""Tables, views, checks and cookbook queries, as SQL files."""
