-- One row per run, past ones included.
CREATE VIEW runs AS FROM store.runs;
