-- Benchmark results.
CREATE TABLE store.measurement_rows (
    part_id BIGINT NOT NULL,  -- The part of a content that the row was read from.
    line BIGINT,  -- Its line in the file.
    model VARCHAR,  -- The model.
    device VARCHAR,  -- The device.
    runtime VARCHAR,  -- The runtime.
    variant VARCHAR,  -- Whatever else tells series apart, as key=value pairs.
    metric VARCHAR NOT NULL,  -- What was measured.
    value DOUBLE,  -- The result, in unit; times are seconds.
    unit VARCHAR,  -- The unit: s for every time.
    higher_is_better BOOLEAN,  -- Which way the metric improves; NULL if that is not known.
    measured_at TIMESTAMP,  -- When it was measured, UTC.
    failure VARCHAR,  -- What a failed row said.
    host VARCHAR,  -- Host name, as context.
    runtime_version VARCHAR,  -- Version of the runtime, as context.
    extra VARCHAR  -- Fields that our schema does not know, as JSON.
);

-- Renames, from the config.
CREATE TABLE store.aliases (
    field VARCHAR NOT NULL,  -- model, device, runtime or metric.
    old_name VARCHAR NOT NULL,  -- The name in old results.
    new_name VARCHAR NOT NULL  -- The name that the series has now.
);

-- Derived: the versions whose results are in the points.
CREATE TABLE store.folded (
    version_id BIGINT NOT NULL,  -- The version.
    content_id BIGINT NOT NULL,  -- Its content when it was folded in.
    previous_id BIGINT,  -- The content that stood at its path before.
    adds_only BOOLEAN NOT NULL,  -- It keeps every row of that content.
    until_at TIMESTAMP,  -- The newest time that its new rows speak of.
    version_at TIMESTAMP,  -- The time of its undated rows; NULL if it must be folded in again.
    from_at TIMESTAMP,  -- The oldest time that its new rows speak of.
    held_line BIGINT,  -- Its last line, if that is half written and so gives no result.
    grew BOOLEAN  -- It has every part of the content before it.
);

-- A part of a rewritten table also has the rows of these parts, and does not store them again.
CREATE TABLE store.borrowed_parts (
    part_id BIGINT NOT NULL,  -- The part.
    lender_id BIGINT NOT NULL  -- A part of an earlier version.
);

-- Derived: the series of each version that wrote its file anew over times that the file had spoken of.
CREATE TABLE store.restated_series (
    version_id BIGINT NOT NULL,  -- The version.
    series_id VARCHAR NOT NULL,  -- The series, before files are told apart.
    first_at TIMESTAMP NOT NULL,  -- Its oldest time in that version.
    last_at TIMESTAMP NOT NULL  -- Its newest.
);

-- Derived: the labels that readers made of columns which alone told rows apart.
CREATE TABLE store.column_labels (
    version_id BIGINT NOT NULL,  -- The version.
    benchmark VARCHAR NOT NULL,  -- Model, device, runtime and metric.
    label VARCHAR NOT NULL,  -- The column and its value, as key=value.
    first_at TIMESTAMP NOT NULL,  -- Its oldest time in that version.
    last_at TIMESTAMP NOT NULL  -- Its newest.
);

-- Derived: those of the labels whose values never come again, so that they tell no series apart.
CREATE TABLE store.context_labels (
    benchmark VARCHAR NOT NULL,  -- Model, device, runtime and metric.
    names VARCHAR[] NOT NULL  -- The labels' keys.
);

-- Derived: the others, which every file of a family gets if it has the column.
CREATE TABLE store.shared_labels (
    family VARCHAR NOT NULL,  -- The files' lineage without its numbers.
    benchmark VARCHAR NOT NULL,  -- Model, device, runtime and metric.
    labels STRUCT(name VARCHAR, only_these VARCHAR[])[] NOT NULL  -- Each key, with its labels unless any value counts.
);

-- Derived: the spelling that a metric has where files write it in several letter cases.
CREATE TABLE store.metric_spellings (
    benchmark VARCHAR NOT NULL,  -- Model, device, runtime and metric.
    metric VARCHAR NOT NULL  -- The spelling that came first.
);

-- Derived: the times for which files give a series different values, with each word that only some of them have.
CREATE TABLE store.clashes (
    benchmark VARCHAR NOT NULL,  -- Model, device, runtime and metric.
    variant VARCHAR,  -- The variant, as the files state it.
    measured_at TIMESTAMP NOT NULL,  -- The time.
    word STRUCT(level INTEGER, place BIGINT, text VARCHAR) NOT NULL,  -- The word, from store.file_words.
    may_pass BOOLEAN NOT NULL  -- The word is context, or the times differ within the day: one night of that makes no series.
);

-- Derived: the series that are split by file.
CREATE TABLE store.split_series (
    benchmark VARCHAR NOT NULL,  -- Model, device, runtime and metric.
    variant VARCHAR,  -- The variant, as the files state it.
    words STRUCT(level INTEGER, place BIGINT, text VARCHAR)[] NOT NULL,  -- The words that tell the files apart.
    first_label VARCHAR  -- That of the files which had the series to themselves at first, and so keep its id.
);

-- Derived: rows of a rewritten file that the version before had too, when rows were only added.
CREATE TABLE store.carried_rows (
    version_id BIGINT NOT NULL,  -- The version.
    line BIGINT,  -- The row's line in it.
    row_hash VARCHAR NOT NULL  -- Tells rows on one line apart.
);

-- One median per series and time: what the detector reads.
CREATE TABLE store.points (
    series_id VARCHAR NOT NULL,  -- The series.
    measured_at TIMESTAMP NOT NULL,  -- When it was measured, UTC.
    value DOUBLE NOT NULL,  -- Median of the results at that time, in the series' unit.
    results INTEGER NOT NULL,  -- How many results the median is of.
    version_id BIGINT NOT NULL,  -- The version of the file that first reported it.
    line BIGINT,  -- Its line there.
    runtime_version VARCHAR,  -- Version of the runtime, as context.
    host VARCHAR  -- Host name, as context.
);

-- Derived: the times at which a benchmark failed instead of giving a value.
CREATE TABLE store.failures (
    model VARCHAR,  -- The model.
    device VARCHAR,  -- The device.
    runtime VARCHAR,  -- The runtime.
    variant VARCHAR,  -- Whatever else tells series apart, as key=value pairs.
    metric VARCHAR NOT NULL,  -- What was to be measured.
    measured_at TIMESTAMP NOT NULL,  -- When it failed, UTC.
    failure VARCHAR,  -- What the row said.
    version_id BIGINT NOT NULL,  -- The version of the file that reported it.
    line BIGINT  -- Its line there.
);

-- Derived: one row per series that has a point.
CREATE TABLE store.series (
    series_id VARCHAR NOT NULL,  -- The series: model, device, runtime, variant, metric and unit, hashed.
    name VARCHAR NOT NULL,  -- The series in a few words.
    kind VARCHAR NOT NULL,  -- benchmark or profile.
    model VARCHAR,  -- The model.
    device VARCHAR,  -- The device.
    runtime VARCHAR,  -- The runtime.
    variant VARCHAR,  -- Whatever else tells series apart, as key=value pairs.
    metric VARCHAR NOT NULL,  -- What is measured.
    unit VARCHAR,  -- The unit: s for every time.
    higher_is_better BOOLEAN,  -- Which way the metric improves; NULL if that is not known.
    source VARCHAR NOT NULL,  -- Source of its newest point.
    path VARCHAR NOT NULL,  -- File of its newest point.
    newest_at TIMESTAMP,  -- Time of its newest point, UTC.
    newest_value DOUBLE,  -- Value of that point, in the series' unit.
    newest_version_id BIGINT,  -- The version of the file that reported it.
    newest_line BIGINT,  -- Its line there.
    weekend_at TIMESTAMP  -- Time of its newest point on a Saturday or Sunday.
);

-- Derived: points at which a series jumped about a thousand or a million times, together with the rest of its file.
CREATE TABLE store.unit_jumps (
    series_id VARCHAR NOT NULL,  -- The series.
    measured_at TIMESTAMP NOT NULL,  -- The first point after the jump.
    thousands INTEGER NOT NULL,  -- The jump as a power of 1000: 1, 2, -1 or -2.
    before DOUBLE NOT NULL,  -- The value before it, in the series' unit.
    after DOUBLE NOT NULL  -- The value after it.
);

-- Series whose file was rewritten with the same points about a thousand or a million times larger or smaller.
CREATE TABLE store.restated_units (
    series_id VARCHAR NOT NULL,  -- The series.
    measured_at TIMESTAMP NOT NULL,  -- Its newest point that was restated.
    thousands INTEGER NOT NULL,  -- The change as a power of 1000; changes that undo each other add up to 0.
    before DOUBLE NOT NULL,  -- The value that the point had, in the series' unit.
    after DOUBLE NOT NULL  -- The value that it has since.
);

-- Levels of series that a user accepted.
CREATE TABLE store.accepted_levels (
    series_id VARCHAR NOT NULL,  -- The series.
    data_at TIMESTAMP NOT NULL  -- Its newest point then.
);

-- Series that the detector has yet to look at again.
CREATE TABLE store.stale_series (
    series_id VARCHAR NOT NULL,  -- The series.
    since TIMESTAMP NOT NULL  -- The time from which something about it changed.
);

-- One row per series that has points: how it stands after its newest night.
CREATE TABLE store.series_states (
    series_id VARCHAR NOT NULL,  -- The series.
    nights INTEGER NOT NULL,  -- UTC days with at least one point.
    first_at TIMESTAMP NOT NULL,  -- Time of the oldest point.
    last_at TIMESTAMP NOT NULL,  -- Time of the newest point.
    last_value DOUBLE NOT NULL,  -- Value of the newest point, in the series' unit.
    last_version_id BIGINT NOT NULL,  -- The version of the file that reported the newest point.
    last_line BIGINT,  -- Its line there.
    usual_gap_s DOUBLE,  -- Median time between recent nights; NULL with one night.
    regular BOOLEAN NOT NULL,  -- It has five nights or more, mostly evenly spaced, so it can be overdue.
    compared BOOLEAN NOT NULL,  -- False while there is too little history to judge it.
    baseline DOUBLE,  -- The level it is held to, in the series' unit; NULL if not compared.
    level DOUBLE NOT NULL,  -- Median of the latest nights since the last shift, in the series' unit.
    noise DOUBLE,  -- Usual scatter of a night, as a share of the level; NULL with under three nights.
    regressed BOOLEAN NOT NULL,  -- A confirmed slowdown stands: it has neither recovered nor been accepted.
    ratio DOUBLE,  -- How many times worse the confirmed level is than the baseline; 1 if not regressed; NULL if not compared or not a number of times.
    first_bad_at TIMESTAMP,  -- First point of the standing slowdown.
    last_good_at TIMESTAMP,  -- The point before it.
    detected_at TIMESTAMP,  -- The newest point seen when the standing slowdown was first confirmed.
    jump DOUBLE,  -- How many times worse the newest night is than the median of the earlier ones at this level; NULL if there are none.
    judged_as VARCHAR,  -- noisy (judged against its own noise), or exact or sparse (judged against the point before, at once).
    min_change DOUBLE,  -- The smallest change that counts for it, as a share of the level.
    recent_ratio DOUBLE  -- As ratio, but of the newest values where they are clearly worse still; NULL if not regressed.
);

-- Where the detector may start reading a series, so that one more night does not cost its whole history.
CREATE TABLE store.series_bookmarks (
    series_id VARCHAR NOT NULL,  -- The series.
    valid_from DATE NOT NULL,  -- The bookmark serves for changes on this day or later.
    read_from DATE NOT NULL,  -- The first day to read.
    nights_before INTEGER NOT NULL,  -- How many nights lie before that day.
    first_at TIMESTAMP NOT NULL  -- Time of the oldest point.
);

-- The detector's state after each shift, accept or new starting level; it resumes from the last that new data leaves intact.
CREATE TABLE store.series_events (
    series_id VARCHAR NOT NULL,  -- The series.
    event INTEGER NOT NULL,  -- Position among the events of the series, from 1.
    event_at TIMESTAMP NOT NULL,  -- The newest point seen then, or the time of the data that was accepted.
    night INTEGER NOT NULL,  -- The night it follows; the nights of a series count from 1.
    level_from INTEGER NOT NULL,  -- First night of the present level.
    starting_until INTEGER NOT NULL,  -- Last of the nights whose median is the starting level.
    accepted_night INTEGER NOT NULL,  -- The latest night that was accepted, or 0.
    creep INTEGER NOT NULL,  -- 1 if the latest shift was a creep for the worse, -1 for the better, else 0.
    baseline DOUBLE,  -- The level the series is held to; NULL when that is the starting level.
    slow_level DOUBLE,  -- Confirmed level of the standing slowdown; NULL when none stands.
    first_bad_at TIMESTAMP,  -- First point of the standing slowdown.
    last_good_at TIMESTAMP,  -- The point before it.
    detected_at TIMESTAMP,  -- When the standing slowdown was first confirmed.
    starting_level DOUBLE,  -- The level that creep is measured from; NULL until its nights are there.
    moved INTEGER  -- 1 if the latest shift was for the worse, -1 for the better; 0 if there is none since the last accept.
);

-- One row per confirmed change in the level of a series, for better or worse.
CREATE TABLE store.shifts (
    series_id VARCHAR NOT NULL,  -- The series.
    direction VARCHAR NOT NULL,  -- worse or better; changed if it is not known which way is better.
    pattern VARCHAR NOT NULL,  -- step (from one night to the next) or creep (over many nights).
    last_good_at TIMESTAMP NOT NULL,  -- The last point of the old level.
    first_bad_at TIMESTAMP NOT NULL,  -- The first point of the new level; an estimate for a creep.
    detected_at TIMESTAMP NOT NULL,  -- The newest point seen when the change was confirmed.
    before DOUBLE NOT NULL,  -- The old level, in the series' unit.
    after DOUBLE NOT NULL,  -- The new level as known at detected_at, in the series' unit.
    ratio DOUBLE,  -- How many times worse after is than before; NULL if either is 0 or their signs differ.
    noise DOUBLE NOT NULL,  -- Usual scatter of a night, as a share of the level.
    is_regression BOOLEAN NOT NULL  -- Worse than the baseline then in force, and not accepted beforehand.
);

-- Derived: results that are dated in the future.
CREATE TABLE store.misdated_results (
    version_id BIGINT NOT NULL,  -- The version of the file that reported it.
    series_id VARCHAR NOT NULL,  -- The series.
    line BIGINT,  -- Its line there.
    stated_at TIMESTAMP NOT NULL,  -- The time that its row or path states.
    taken_at TIMESTAMP  -- The time that its point has instead; NULL if it has no point.
);

-- Derived: earlier results that came again under a new date, and so are no points.
CREATE TABLE store.republished_points (
    series_id VARCHAR NOT NULL,  -- The series.
    measured_at TIMESTAMP NOT NULL,  -- The new date.
    value DOUBLE NOT NULL  -- The value, in the series' unit.
);
