ALTER TABLE store.budgets ADD precision VARCHAR;
ALTER TABLE store.budgets ADD of_precision VARCHAR;
ALTER TABLE store.budgets ADD of_device VARCHAR;
ALTER TABLE store.budgets ADD of_runtime VARCHAR;
