INSERT INTO store.unedited_graphs
SELECT version_id FROM store.timeline
WHERE kind = 'graph' AND is_current AND status = 'ok' AND version_id NOT IN (
    SELECT version_id FROM store.findings WHERE check_name = 'model_drift' AND severity <> 'note' AND closed_run IS NULL);

ALTER TABLE store.graph_change_rows ADD COLUMN effect VARCHAR;
