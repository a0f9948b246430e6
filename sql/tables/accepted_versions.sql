-- Versions that a user accepted as the baseline of their lineage.
CREATE TABLE store.accepted_versions (
    version_id BIGINT NOT NULL,  -- The version.
    aspect VARCHAR NOT NULL  -- In which respect: its kind, format, or presence.
);
