"""From findings to people: incidents, who is told what, and the outbox."""
