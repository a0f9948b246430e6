-- Every reader of format 1 was at its first version.
ALTER TABLE store.contents ADD comparable_since INTEGER;
ALTER TABLE store.timeline ADD comparable_since INTEGER;
UPDATE store.contents SET comparable_since = reader_version;
UPDATE store.timeline SET comparable_since = reader_version;

-- No reader of format 1 took a survey, or named files.
ALTER TABLE store.files ADD named VARCHAR[];
ALTER TABLE store.files ADD survey VARCHAR;
