-- The operators of pairs of profiles side by side, for a list of {old_id, new_id}. They are matched by op_key, and
-- what is left by scope and type in file order. Communication is left out, as it is of a profile's time.
CREATE MACRO store.operator_pairs(pairs) AS TABLE
WITH sides AS (
    SELECT DISTINCT pair.old_id, pair.new_id, is_new, if(is_new, pair.new_id, pair.old_id) AS version_id
    FROM (SELECT unnest(pairs) AS pair), (VALUES (false), (true)) side (is_new)
), operators AS (
    SELECT old_id, new_id, is_new, op_key, scope, op_type, position,
           {op_key: op_key, name: name, line: line, seconds: iteration_s, spread_s: spread_s, shapes: input_shapes,
            calls: calls, placement: placement, kind: op_kind} AS op,
           count(*) OVER (PARTITION BY old_id, new_id, op_key) = 2 AS is_matched
    FROM sides JOIN store.timeline USING (version_id) JOIN store.parts USING (content_id)
    JOIN store.profile_op_rows USING (part_id)
    WHERE NOT communication
), with_match_keys AS (
    SELECT *, if(is_matched, op_key, row_number() OVER (
               PARTITION BY old_id, new_id, is_new, is_matched, scope, op_type ORDER BY position)::VARCHAR) AS match
    FROM operators
), paired AS (
    SELECT old_id, new_id, scope, op_type, any_value(op) FILTER (NOT is_new) AS old, any_value(op) FILTER (is_new) AS new
    FROM with_match_keys GROUP BY old_id, new_id, scope, op_type, match
)
SELECT *, old.seconds AS before_s, new.seconds AS after_s FROM paired;

-- The rows of store.operator_pairs, with how each operator changed and its rank by time added.
CREATE MACRO store.operator_changes(pairs) AS TABLE
WITH paired AS (
    SELECT *, coalesce(after_s, 0) - coalesce(before_s, 0) AS added_s,
           -- Timers tick in microseconds, so a few of them mean nothing, whatever the ratio.
           abs(added_s) > greatest(5e-6, 0.05 * before_s, 2 * sqrt(old.spread_s ** 2 + new.spread_s ** 2)) AS is_clear
    FROM store.operator_pairs(pairs)
), fused_types AS (
    -- A new operator came out of a fusion if the type of one that is gone (BiasGelu, FusedConv) suggests so.
    SELECT old_id, new_id, n.op_type, g.op_type AS fused_type, contains(lower(g.op_type), lower(n.op_type)) AS is_named
    FROM (SELECT DISTINCT old_id, new_id, op_type, new.kind AS kind FROM paired WHERE old IS NULL) n
    JOIN (SELECT DISTINCT old_id, new_id, op_type, old.kind AS kind FROM paired WHERE new IS NULL) g USING (old_id, new_id)
    WHERE g.op_type <> n.op_type AND (
        is_named OR (g.kind = 'fused' AND n.kind <> 'fused')
        OR (g.op_type ILIKE '%fused%' AND n.kind IN ('activation', 'norm', 'elementwise'))
        OR (regexp_matches(g.op_type, 'Bias|Skip') AND n.op_type = 'Add'))
), fused_names AS (
    -- The name of the operator that is gone can show it too, as in `Conv_5 + Relu_7`.
    SELECT old_id, new_id, unnest(string_split(scope, ' + ')) AS scope, op_type AS fused_type
    FROM paired WHERE new IS NULL AND contains(scope, ' + ')
), lost_fusions AS (
    SELECT old_id, new_id, new.op_key AS op_key, first(fused_type ORDER BY is_named DESC, fused_type) AS fused_type
    FROM (FROM paired JOIN fused_types USING (old_id, new_id, op_type)
          UNION ALL BY NAME
          SELECT *, true AS is_named FROM paired JOIN fused_names USING (old_id, new_id, scope))
    WHERE old IS NULL GROUP BY ALL
), classified AS (
    SELECT p.*, o.fused_type,
           CASE WHEN old IS NULL THEN if(o.op_key IS NULL, 'new', 'lost fusion') WHEN new IS NULL THEN 'gone'
                WHEN old.placement <> new.placement THEN 'moved' WHEN old.shapes <> new.shapes THEN 'resized'
                WHEN is_clear THEN if(added_s > 0, 'slower', 'faster') ELSE 'same' END AS change
    FROM paired p LEFT JOIN lost_fusions o ON o.old_id = p.old_id AND o.new_id = p.new_id AND o.op_key = p.new.op_key
)
SELECT old_id, new_id, coalesce(new.op_key, old.op_key) AS op_key, coalesce(new.name, old.name) AS name, op_type, change,
       before_s, after_s, if(coalesce(before_s, after_s) IS NULL, NULL, added_s) AS added_s, fused_type,
       old.shapes AS old_shapes, new.shapes AS new_shapes, old.placement AS old_placement, new.placement AS new_placement,
       new.line AS line,
       row_number() OVER (PARTITION BY old_id, new_id ORDER BY added_s DESC, coalesce(new.op_key, old.op_key)) AS rank
FROM classified;

-- The operators of any two versions of profiles (`version_id` in history.profile_totals), as in profile_changes.
CREATE MACRO profile_diff(old_version, new_version) AS TABLE
SELECT * EXCLUDE (old_id, new_id) FROM store.operator_changes([{old_id: old_version, new_id: new_version}]) ORDER BY rank;

-- Per pair of profiles, the operator types that added the most time, as `culprits` and as a `sentence`. From a type's added time,
-- the time that it saved elsewhere and that of the fused operators it replaces are subtracted.
-- In a profile without types, each name counts as a type.
CREATE MACRO store.culprits(pairs) AS TABLE
WITH changes AS (
    FROM store.operator_changes(pairs) WHERE change <> 'same'
), types AS (
    SELECT old_id, new_id, op_type, arg_min(name, rank) AS name, arg_min(change, rank) AS change,
           arg_min(fused_type, rank) AS fused_type, count(*) AS operators, sum(added_s) AS added_s,
           sum(before_s) AS before_s, sum(after_s) AS after_s, min(rank) AS rank, arg_min(line, rank) AS line
    FROM changes GROUP BY old_id, new_id, op_type, if(op_type IS NULL, name, NULL)
), fusion_successors AS (
    SELECT old_id, new_id, fused_type AS op_type, arg_max(op_type, (contains(fused_type, op_type), added_s)) AS successor
    FROM types WHERE fused_type <> op_type GROUP BY ALL
), saved_by_successor AS (
    SELECT old_id, new_id, successor AS op_type, sum(least(added_s, 0)) AS saved_s
    FROM fusion_successors JOIN types USING (old_id, new_id, op_type) GROUP BY ALL
), ranked AS (
    SELECT t.*, added_s + coalesce(saved_s, 0) AS net_s,
           row_number() OVER (PARTITION BY old_id, new_id ORDER BY added_s <= 5e-6, net_s DESC, rank) AS place,
           row_number() OVER (PARTITION BY old_id, new_id ORDER BY added_s, rank) AS place_from_end,
           concat(coalesce(op_type, name[:60]), ' +', duration(added_s),
                  ' (' || CASE WHEN change = 'lost fusion' THEN concat(change, ' of ' || fused_type)
                               WHEN change <> 'slower' THEN change END || ')') AS words
    FROM types t LEFT JOIN saved_by_successor USING (old_id, new_id, op_type)
)
SELECT old_id, new_id,
       list({op_type: op_type, name: name, change: change, added_s: added_s, before_s: before_s, after_s: after_s,
             operators: operators, line: line} ORDER BY place) FILTER (added_s > 5e-6 AND place <= 10) AS culprits,
       concat(string_agg(words, ', ' ORDER BY place) FILTER (added_s > 5e-6 AND place <= 3),
              '; ' || min(coalesce(op_type, name[:60])) FILTER (place_from_end = 1 AND after_s IS NULL) || ' is gone') AS sentence
FROM ranked GROUP BY old_id, new_id HAVING culprits IS NOT NULL;

-- True if a profile's `iteration_s` is the time of all its calls, because it lists single calls and does not tell how
-- many iterations they are. The other formats state means.
CREATE MACRO store.is_uncounted(format, iterations) AS
iterations IS NULL AND format IN ('kineto-trace', 'ort-profile', 'mxnet-profile', 'ascend-op-summary');

-- The usable versions of profiles that have times.
CREATE VIEW store.timed_profiles AS
SELECT version_id, iteration_s, spread, coalesce(v.runtime_version, p.runtime_version) AS runtime_version,
       store.is_uncounted(v.format, p.iterations) AS is_uncounted
FROM store.version_parts v JOIN store.profile_rows p USING (part_id) WHERE is_usable AND iteration_s > 0;

-- The series of each lineage of profiles; the newest, if its identity changed.
CREATE VIEW store.profile_series AS
SELECT s.*, v.lineage FROM store.standings s JOIN store.timeline v USING (version_id) WHERE s.kind = 'profile'
QUALIFY row_number() OVER (PARTITION BY s.source, lineage ORDER BY seq DESC) = 1;

-- The earlier versions that the newest version of each profile may be compared with. Their unit is not in doubt, and
-- their number of iterations is known if and only if the newest one's is.
CREATE VIEW store.profile_pasts AS
WITH doubtful_units AS (
    SELECT source, lineage, d.* FROM store.unit_doubts d JOIN store.profile_series USING (series_id)
)
SELECT head_id, version_id, p.source, p.lineage, seq, version_at, t.iteration_s, t.spread,
       row_number() OVER (PARTITION BY head_id ORDER BY seq) AS age
FROM store.pasts p
JOIN store.timed_profiles t USING (version_id)
JOIN (SELECT version_id AS head_id, is_uncounted FROM store.timed_profiles) USING (head_id, is_uncounted)
ANTI JOIN doubtful_units d ON d.source = p.source AND d.lineage = p.lineage AND version_at >= d.from_at AND version_at < d.until_at
WHERE aspect = 'profile';

-- The baseline of each profile: its first version since the last accept, so a slowdown never moves it. A faster version
-- replaces it if the detector confirmed the speed-up, or if it is among the first seven and a fifth faster.
CREATE VIEW store.profile_baselines AS
WITH speed_ups AS (
    SELECT source, lineage, c.first_bad_at AS from_at, c.detected_at AS until_at, c.after
    FROM store.shifts c JOIN store.profile_series USING (series_id) WHERE direction = 'better'
), candidates AS (
    SELECT p.*, first(iteration_s) OVER (PARTITION BY head_id ORDER BY age) AS first_s,
           row_number() OVER (PARTITION BY head_id, from_at ORDER BY abs(iteration_s - after), age) = 1
               AND from_at IS NOT NULL AS is_confirmed
    FROM store.profile_pasts p
    LEFT JOIN speed_ups s ON s.source = p.source AND s.lineage = p.lineage AND version_at BETWEEN from_at AND until_at
)
SELECT head_id, version_id AS baseline_id, seq, iteration_s, spread FROM candidates
WHERE age = 1 OR (age <= 7 AND first_s > 1.2 * iteration_s) OR is_confirmed
QUALIFY row_number() OVER (PARTITION BY head_id ORDER BY iteration_s, age) = 1;

-- One row per operator of a profile that has a baseline, now and then. `profile_diff(old, new)` takes any two versions.
-- op_key: Identifies the operator in the profile; in the baseline, if it is gone.
-- name: Its name, as written.
-- op_type: Its type, as written.
-- change: slower, faster, resized, moved (to another device), new, lost fusion (new, and was part of one that is gone), gone or same.
-- before_s: Its time per iteration in the baseline; NULL if it is new.
-- after_s: Its time per iteration now; NULL if it is gone.
-- added_s: The time that it adds to an iteration; negative if it saves some.
-- fused_type: After a lost fusion, the type of the operator that it was part of.
-- old_shapes: Shapes of its inputs in the baseline.
-- new_shapes: Shapes of its inputs now.
-- old_placement: The provider, core or device that ran it in the baseline.
-- new_placement: The one that runs it now.
-- line: Its line now, in formats that have lines.
-- rank: Its place in the profile by time added, from 1.
-- baseline_id: The version that it is compared with.
CREATE VIEW profile_changes AS
SELECT v.source, v.path, c.* EXCLUDE (old_id, new_id), v.version_id, c.old_id AS baseline_id
FROM store.timeline v
JOIN store.operator_changes((SELECT list({old_id: baseline_id, new_id: head_id}) FROM store.profile_baselines)) c
    ON c.new_id = v.version_id;
