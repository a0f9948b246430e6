-- Terms that the other files use. Those run in the order stale, load, then rounds of windows, splits, steps, drifts,
-- shifts and advance until every night is judged, then states. docs/detection.md gives the reasoning.
-- `sign` is 1 where lower is better and -1 where higher is, so that on the scale of the detector up is always worse.

-- A night is judged on this many nights, itself included.
CREATE OR REPLACE TEMP MACRO window_nights() AS 40;
-- A step has lasted at least three nights, since slow nights come in pairs too often, and at most eleven.
CREATE OR REPLACE TEMP MACRO shortest_step() AS 3;
CREATE OR REPLACE TEMP MACRO longest_step() AS 11;
-- A level is the median of this many nights: the first ones (the anchor) or the latest.
CREATE OR REPLACE TEMP MACRO level_nights() AS 12;

-- Values are compared as logarithms, so that a difference is a share. Where one of them is zero or negative they
-- are divided by their typical size instead; `size` is NULL otherwise.
CREATE OR REPLACE TEMP MACRO size_of(vals) AS
    CASE WHEN list_min(vals) <= 0 THEN greatest(
        list_aggregate([abs(v) FOR v IN vals], 'quantile_disc', 0.75),
        list_max([abs(v) FOR v IN vals]) / 1e6,
        1e-300
    ) END;
CREATE OR REPLACE TEMP MACRO scaled(value, size, sign) AS
    sign * CASE WHEN size IS NULL THEN ln(value) ELSE value / size END;

-- Sizes of the night-to-night differences, which a step barely changes.
CREATE OR REPLACE TEMP MACRO wobbles(ys) AS [abs(pair[2] - pair[1]) FOR pair IN list_zip(ys[:-2], ys[2:])];
-- 1.048 makes their median the standard deviation of normal noise.
CREATE OR REPLACE TEMP MACRO noise_of(wobbles) AS 1.048 * list_median(wobbles);

-- Whether two values differ by more than a share of the smaller.
CREATE OR REPLACE TEMP MACRO apart(a, b, share) AS abs(a - b) > share * least(abs(a), abs(b));

-- How many of `others` resemble y: an equal one counts 1, one that is `width` away counts a half.
CREATE OR REPLACE TEMP MACRO likeness(y, others, width) AS
    list_sum([1 / (1 + (y - other) * (y - other) / (width * width)) FOR other IN others]);

-- The share of the variance of `ys` that a shape of the same length leaves unexplained.
CREATE OR REPLACE TEMP MACRO centred(xs) AS [x - list_avg(xs) FOR x IN xs];
CREATE OR REPLACE TEMP MACRO misfit(ys, shape) AS 1 - list_cosine_similarity(centred(ys), centred(shape)) ** 2;

-- How many times worse `after` is than `before`. Zero, or a change of sign, is no number of times.
CREATE OR REPLACE TEMP MACRO times_worse(before, after, sign) AS
    CASE WHEN before = after THEN 1.0
         WHEN isfinite(after / before) AND isfinite(before / after) AND after / before > 0
         THEN if(sign * before > 0, after / before, before / after) END;

-- The anchor of a row of scan_series. Its nights are at hand unless reading began at a bookmark after them.
CREATE OR REPLACE TEMP MACRO anchor_of(vals, nights_before, level_from, anchor_to, saved_anchor) AS
    CASE WHEN greatest(level_from, anchor_to - level_nights() + 1) <= nights_before THEN saved_anchor
         ELSE list_median(
             vals[greatest(level_from, anchor_to - level_nights() + 1) - nights_before : anchor_to - nights_before]
         ) END;
