"""Makes measurements of tables: `roles` makes a plan for each table, and `measure` reads a file by its plans."""
