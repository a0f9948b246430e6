-- Renames, from the config.
CREATE TABLE store.aliases (
    field VARCHAR NOT NULL,  -- model, device, runtime or metric.
    old_name VARCHAR NOT NULL,  -- The name in old results.
    new_name VARCHAR NOT NULL  -- The name that the series has now.
);
