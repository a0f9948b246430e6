"""From a source's files to rows in the warehouse: crawl, read and land."""
