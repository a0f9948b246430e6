-- The sources.
SELECT source FROM sources ORDER BY source;
