-- The limits of the config's [[budget]] blocks; a block with both a max and a min gives two rows.
CREATE TABLE store.budgets (
    budget VARCHAR NOT NULL,  -- The limit and what it applies to, in a few words.
    model VARCHAR NOT NULL,  -- Glob of the model.
    device VARCHAR NOT NULL,  -- Glob of the device.
    runtime VARCHAR NOT NULL,  -- Glob of the runtime.
    metric VARCHAR NOT NULL,  -- Glob of the metric.
    bound VARCHAR NOT NULL,  -- max or min.
    amount DOUBLE NOT NULL,  -- The limit, in unit.
    unit VARCHAR NOT NULL  -- The unit: s for every time. Only series in this unit match.
);
