ALTER TABLE store.contents ADD open_line BIGINT;
ALTER TABLE store.folded ADD from_at TIMESTAMP;
ALTER TABLE store.folded ADD held_line BIGINT;
ALTER TABLE store.folded ADD grew BOOLEAN;
UPDATE store.folded SET grew = adds_only;
