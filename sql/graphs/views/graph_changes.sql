-- Whether two versions of a graph can be compared. They cannot if an upgrade changed how the reader describes graphs.
CREATE MACRO store.read_alike(a, b) AS
a.comparable_since = b.comparable_since OR a.format <> b.format OR a.sha256 = b.sha256;

-- Each fully read version of a graph with the one before it in its lineage.
CREATE VIEW store.graph_steps AS
SELECT t.version_id, t.content_id AS new_id, earlier.version_id AS baseline_id, earlier.content_id AS old_id
FROM (
    SELECT t, lag(t) OVER (PARTITION BY source, lineage ORDER BY seq) AS earlier
    FROM (SELECT source, lineage, seq, version_id, content_id, sha256, format, comparable_since
          FROM store.timeline WHERE kind = 'graph' AND status = 'ok') t
)
WHERE earlier IS NOT NULL AND store.read_alike(t, earlier);

-- Each judged graph with its baseline: the oldest fully read version since the last accept. If that cannot be compared with
-- it, the baseline is a later version that was found equal to the oldest, which may be the judged graph itself.
-- Such a version is also preferred if a newer reader read it, since that may have seen more, such as the inputs' types.
CREATE VIEW store.graph_baselines AS
WITH fully_read AS (
    SELECT head_id, version_id, seq = min(seq) OVER (PARTITION BY head_id) AS is_oldest
    FROM store.pasts WHERE aspect = 'graph' AND status = 'ok'
), candidates AS (
    SELECT head_id, version_id FROM fully_read WHERE is_oldest OR version_id IN (FROM store.unedited_graphs)
    UNION
    SELECT head_id, head_id FROM fully_read WHERE head_id IN (FROM store.unedited_graphs)
)
SELECT h.version_id, h.content_id AS new_id, p.version_id AS baseline_id, p.content_id AS old_id
FROM candidates c
JOIN store.timeline p USING (version_id)
JOIN store.timeline h ON h.version_id = c.head_id
WHERE h.status = 'ok' AND store.read_alike(h, p)
QUALIFY row_number() OVER (PARTITION BY c.head_id ORDER BY p.reader_version <> h.reader_version, p.seq) = 1;

-- The comparison to report for each graph. If its structure differs from the baseline, it is that one.
-- Otherwise it is the one with the previous version, if the weights changed.
CREATE VIEW store.graph_drifts AS
SELECT * EXCLUDE (preference)
FROM (
    SELECT *, 1 AS preference FROM store.graph_baselines JOIN store.graph_diffs USING (old_id, new_id) WHERE edits > 0
    UNION ALL BY NAME
    SELECT *, 2 AS preference FROM store.graph_steps JOIN store.graph_diffs USING (old_id, new_id)
    WHERE edits = 0 AND version_id IN (SELECT version_id FROM store.graph_baselines)
)
QUALIFY row_number() OVER (PARTITION BY version_id ORDER BY preference) = 1;

-- One row per way in which a graph differs from its lineage's baseline.
-- baseline_id: The version that it is compared with.
CREATE VIEW graph_changes AS
SELECT v.source, v.path, c.* EXCLUDE (old_id, new_id), v.version_id, d.baseline_id
FROM store.graph_change_rows c JOIN store.graph_drifts d USING (old_id, new_id) JOIN store.timeline v USING (version_id);

-- One row per way in which a version of a graph differs from the version before it.
-- baseline_id: The version before it.
CREATE VIEW history.graph_changes AS
SELECT v.source, v.path, c.* EXCLUDE (old_id, new_id), v.version_id, s.baseline_id, v.lineage, v.version_at, v.is_current
FROM store.graph_change_rows c JOIN store.graph_steps s USING (old_id, new_id) JOIN store.timeline v USING (version_id);

-- The totals of each graph's content.
CREATE VIEW store.graph_totals AS
SELECT content_id, ops, parameters, macs FROM store.model_rows JOIN store.parts USING (part_id);

-- One row per version of a graph that follows another, with the totals of both and what changed.
-- old_path: Path of the version before.
-- old_ops: Top-level operators of the version before.
-- old_parameters: Its parameters.
-- old_macs: Its multiply-accumulates.
-- changes: What changed, in words; empty if the file was only laid out or named differently.
-- summary: What was done and what followed from it, in a sentence.
CREATE VIEW model_edits AS
SELECT v.source, v.path, earlier.path AS old_path, v.version, v.version_at, v.commit, o.ops AS old_ops, n.ops,
       o.parameters AS old_parameters, n.parameters, o.macs AS old_macs, n.macs, coalesce(c.changes, []) AS changes,
       v.lineage, v.seq, v.version_id, store.edit_sentence(e, g, NULL) AS summary
FROM store.graph_steps s
JOIN store.graph_totals n ON n.content_id = s.new_id
JOIN store.graph_totals o ON o.content_id = s.old_id
JOIN store.timeline v USING (version_id)
JOIN store.timeline earlier ON earlier.version_id = s.baseline_id
JOIN store.edit_words((SELECT list({old_id: baseline_id, new_id: version_id}) FROM store.graph_steps)) e
    ON e.old_id = s.baseline_id AND e.new_id = s.version_id
LEFT JOIN store.graph_edit_words g ON g.old_id = s.old_id AND g.new_id = s.new_id
LEFT JOIN (
    SELECT old_id, new_id, list(text ORDER BY number) AS changes FROM store.graph_change_rows GROUP BY ALL
) c ON c.old_id = s.old_id AND c.new_id = s.new_id;

-- "MACs 200 -> 300 (+50.0%)"; NULL if either count is unknown.
CREATE MACRO store.moved(what, earlier, later) AS
if(earlier = later, format('{} unchanged', what),
   format('{} {:,} -> {:,}', what, earlier, later) || coalesce(format(' ({:+.1f}%)', 100 * (later / nullif(earlier, 0) - 1)), ''));
