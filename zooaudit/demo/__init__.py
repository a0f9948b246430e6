"""A simulated zoo, written night by night. The architectures are real; every time and cost in it is invented."""
