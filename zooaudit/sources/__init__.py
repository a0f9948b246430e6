"""Where a zoo lives."""
