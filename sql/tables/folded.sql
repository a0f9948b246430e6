-- Derived: the versions whose results are in the points.
CREATE TABLE store.folded (
    version_id BIGINT NOT NULL,  -- The version.
    content_id BIGINT NOT NULL,  -- Its content when it was folded in.
    previous_id BIGINT,  -- The content that stood at its path before.
    adds_only BOOLEAN NOT NULL,  -- It keeps every row of that content.
    until_at TIMESTAMP,  -- The newest time that its new rows speak of.
    version_at TIMESTAMP  -- Its time when it was folded in; NULL if it must be folded in again.
);
