-- One row per check and suite: how many subjects it compared, of how many, and why not the rest.
CREATE VIEW checks AS SELECT * EXCLUDE (inputs) FROM store.check_results;
