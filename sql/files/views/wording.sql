-- Seconds to three digits, in the unit that suits them.
CREATE MACRO duration(seconds) AS
CASE WHEN abs(seconds) >= 99.95 THEN format('{:.0f} s', seconds::DOUBLE)
     WHEN abs(seconds) >= 0.9995 THEN format('{:.3g} s', seconds::DOUBLE)
     WHEN abs(seconds) >= 0.9995e-3 THEN format('{:.3g} ms', seconds * 1e3)
     WHEN abs(seconds) >= 0.9995e-6 THEN format('{:.3g} µs', seconds * 1e6)
     ELSE format('{:.3g} ns', seconds * 1e9) END;

-- A number to so many digits, or whole if it is larger than they can show: 4.12, 1,235.
CREATE MACRO store.figure(amount, digits) AS
CASE WHEN abs(amount) >= 999.5 AND abs(amount) < 1e15 THEN format('{:,}', round(amount::DOUBLE)::BIGINT)
     ELSE format('{:.' || digits || 'g}', amount::DOUBLE) END;

-- A value with its unit, as people read it: 4.12 ms, 768 MB, 76.1%, 1,235 fps.
CREATE MACRO quantity(amount, unit) AS
CASE WHEN unit = 's' THEN duration(amount)
     WHEN unit IN ('bytes', 'bytes/s') AND abs(amount) >= 999.5
         THEN store.figure(amount / CASE WHEN abs(amount) >= 1e10 THEN 1e9 WHEN abs(amount) >= 999.5e3 THEN 1e6 ELSE 1e3 END, 3)
              || CASE WHEN abs(amount) >= 1e10 THEN ' GB' WHEN abs(amount) >= 999.5e3 THEN ' MB' ELSE ' kB' END || unit[6:]
     WHEN unit = 'flop/s' AND abs(amount) >= 1e6 THEN store.figure(amount / 1e9, 3) || ' GFLOP/s'
     ELSE store.figure(amount, 4) || CASE WHEN unit = '%' THEN '%' WHEN unit NOT IN ('', 'score', 'ratio', 'count')
                                          THEN ' ' || unit ELSE '' END END;

-- How a value moved: +34%, -40%, 5.2× from twice as much on, and -1.8 points for a percentage. NULL if it was 0.
CREATE MACRO change(earlier, later, unit) AS
CASE WHEN unit = '%' THEN if(later >= earlier, '+', '') || store.figure(later - earlier, 3) || ' points'
     WHEN earlier = 0 THEN NULL
     WHEN earlier > 0 AND later >= 2 * earlier THEN store.figure(later / earlier, 3) || '×'
     ELSE format(if(abs(later / earlier - 1) < 0.0995 OR abs(later / earlier) < 0.01, '{:+.1f}%', '{:+.0f}%'),
                 100 * ((later::DOUBLE - earlier) / abs(earlier))) END;

-- Two values and the change between them: 100 fps -> 60 fps (-40%).
CREATE MACRO from_to(earlier, later, unit) AS
quantity(earlier, unit) || ' -> ' || quantity(later, unit) || coalesce(' (' || change(earlier, later, unit) || ')', '');

-- "1 line", "2 lines".
CREATE MACRO counted(n, noun) AS format('{:,} {}{}', n::BIGINT, noun, if(n = 1, '', 's'));

-- The first few of a list of names, with a count of the rest.
CREATE MACRO some_of(names, most) AS
array_to_string(names[:most], ', ') || if(len(names) > most, format(' and {} more', len(names) - most), '');
