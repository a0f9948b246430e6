-- A number lands also where it is not known which way is better.
ALTER TABLE store.measurement_rows ALTER higher_is_better DROP NOT NULL;
ALTER TABLE store.series ALTER higher_is_better DROP NOT NULL;
