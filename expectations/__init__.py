"""Great Expectations suites, each named for the view that it judges."""
