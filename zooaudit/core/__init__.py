"""What every layer uses: row types, ids, errors, times, units and wording."""
