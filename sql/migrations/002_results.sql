-- With no time, every version is folded into the points once more.
ALTER TABLE store.folded ADD version_at TIMESTAMP;
