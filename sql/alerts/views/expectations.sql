-- One row per expectation of a suite, with its result on the zoo as it stands. Findings name the unexpected files.
CREATE VIEW expectations AS
FROM store.expectation_results e SEMI JOIN store.check_results c ON c.check_name = e.check_name AND c.error IS NULL;
