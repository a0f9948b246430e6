"""The warehouse: its definition, its one writer and its published copies."""
