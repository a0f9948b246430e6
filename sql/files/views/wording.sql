-- Seconds to three digits, in the unit that suits them.
CREATE MACRO duration(seconds) AS
CASE WHEN abs(seconds) >= 99.95 THEN format('{:.0f} s', seconds::DOUBLE)
     WHEN abs(seconds) >= 0.9995 THEN format('{:.3g} s', seconds::DOUBLE)
     WHEN abs(seconds) >= 0.9995e-3 THEN format('{:.3g} ms', seconds * 1e3)
     WHEN abs(seconds) >= 0.9995e-6 THEN format('{:.3g} µs', seconds * 1e6)
     ELSE format('{:.3g} ns', seconds * 1e9) END;

-- A value with its unit.
CREATE MACRO quantity(amount, unit) AS
CASE WHEN unit = 's' THEN duration(amount)
     ELSE trim(format(if(abs(amount) >= 1000, '{:.0f} {}', '{:.4g} {}'), amount::DOUBLE, coalesce(unit, ''))) END;

-- "1 line", "2 lines".
CREATE MACRO counted(n, noun) AS format('{:,} {}{}', n::BIGINT, noun, if(n = 1, '', 's'));

-- The first few of a list of names, with a count of the rest.
CREATE MACRO some_of(names, most) AS
array_to_string(names[:most], ', ') || if(len(names) > most, format(' and {} more', len(names) - most), '');
