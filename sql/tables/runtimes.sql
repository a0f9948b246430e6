-- The built-in runtimes.
CREATE TABLE store.runtimes (
    runtime VARCHAR NOT NULL,  -- Its name, as the runtime setting and --runtime take it.
    framework VARCHAR NOT NULL,  -- The framework whose graphs it loads.
    version VARCHAR NOT NULL,  -- Its release.
    is_default BOOLEAN NOT NULL  -- It judges the models of its framework that have no runtime setting.
);
