-- One row per graph, built-in runtime of its framework, and reason why the graph would break or change there.
-- runtime: The runtime that is asked about.
-- judged_by: The runtime that judges the graph now.
-- effect: breaks (it would not load), or changes (it would load and behave differently).
-- is_new: The cause does not hold on the runtime that judges the graph now.
CREATE VIEW runtime_impact AS
WITH graphs AS (
    FROM store.graphs WHERE is_current
), causes AS (
    SELECT *, bool_or(is_own) OVER (PARTITION BY version_id, code, subject, refused) AS holds_now
    FROM store.graph_causes WHERE is_current AND severity <> 'note'
), defaults AS (
    SELECT a.runtime AS judged_by, b.runtime, op_type, key, b.name, a.default_value AS before, b.default_value AS after
    FROM store.runtime_attr_rows a JOIN store.runtime_attr_rows b USING (op_type, key)
    WHERE a.default_value <> b.default_value AND (a.default_key = b.default_key) IS NOT true
      AND split_part(a.runtime, ' ', 1) = split_part(b.runtime, ' ', 1)
      AND key <> 'workspace'  -- scratch memory, which changes no result
), relied_on AS (
    SELECT g.version_id, d.runtime, d.op_type, d.name, d.before, d.after, count(*) AS nodes,
           list(o.name ORDER BY o.position)[:20] AS node_names, min(o.line) AS line
    FROM defaults d JOIN store.op_rows o USING (op_type) JOIN graphs g ON g.part_id = o.part_id AND g.runtime = d.judged_by
    WHERE NOT list_contains(o.attr_keys, d.key) AND o.attr_keys <> ['*']
    GROUP BY ALL
), reasons AS (
    SELECT version_id, runtime, if(refused, 'breaks', 'changes') AS effect, NOT holds_now AS is_new, code, subject,
           message, nodes, node_names, line
    FROM causes WHERE refused OR NOT holds_now
    UNION ALL
    SELECT c.version_id, r.runtime, 'changes', true, c.code, c.subject, 'no longer holds: ' || c.message,
           c.nodes, c.node_names, c.line
    FROM causes c JOIN graphs g USING (version_id) JOIN store.runtimes r USING (framework)
    WHERE c.is_own AND NOT c.refused AND NOT EXISTS (
        FROM causes there
        WHERE there.version_id = c.version_id AND there.runtime = r.runtime
          AND (there.refused OR (there.code, there.subject) = (c.code, c.subject)))
    UNION ALL
    SELECT version_id, runtime, 'changes', true, 'other_default', op_type || '.' || name,
           format('the default of {} {} is {}, not {} ({})', op_type, name, after, before, store.at_nodes(node_names, nodes)),
           nodes, node_names, line
    FROM relied_on
)
SELECT r.runtime, g.source, g.path, g.runtime AS judged_by, r.* EXCLUDE (runtime, version_id), version_id
FROM reasons r JOIN graphs g USING (version_id);

-- What the conformance checks report: each graph's faults, grouped under its main fault, which names the incident.
-- That is the most severe one. On a tie, prefer the one already reported, then the one that most graphs share.
CREATE VIEW store.reported_faults AS
WITH faults AS (
    SELECT *, concat_ws(' ', runtime, if(refused, 'refuses', 'misreads'), code, subject,
                        if(nodes = 0, source || '/' || lineage, NULL)) AS own_cause
    FROM history.model_faults WHERE is_current AND code <> 'unjudged_op'
), ranked AS (
    SELECT *, count(*) OVER (PARTITION BY own_cause) AS sharing,
           (source, path, own_cause) IN (SELECT (source, path, cause) FROM store.findings WHERE closed_run IS NULL)
               AS stands
    FROM faults
), with_main_fault AS (
    SELECT *, first({cause: own_cause, subject: subject, refused: refused}) OVER (
        PARTITION BY version_id ORDER BY store.gravity(severity) DESC, stands DESC, sharing DESC, code <> 'unknown_op',
                                         own_cause) AS lead
    FROM ranked
), counts AS (
    SELECT *, count(DISTINCT version_id) OVER (PARTITION BY lead.cause) AS models FROM with_main_fault
)
SELECT version_id, runtime, code, subject, refused, severity, message, line, nodes, lead.cause AS cause,
       concat(if(models = 1, '{path}', counted(models, 'model')),
              if(lead.refused, if(models = 1, ' does', ' do') || ' not load', ' may give wrong results'),
              ' on ' || runtime, ': ', lead.subject) AS title,
       json_object('code', code, 'runtime', runtime, 'nodes', node_names) AS details
FROM counts;
