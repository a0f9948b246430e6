ALTER TABLE store.findings ADD faults VARCHAR[];
ALTER TABLE store.findings ADD told_faults VARCHAR[];
ALTER TABLE store.incidents ADD settles_at TIMESTAMP;
