"""A simulated zoo, written night by night. The architectures are real; every time and accuracy is invented."""
