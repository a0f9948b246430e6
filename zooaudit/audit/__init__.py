"""One run from start to end, and the work behind the other commands."""
