-- One median per series and time, which is what the detector reads; a copied result counts once.
-- path: The file that first reported it.
-- source: That file's source.
CREATE VIEW points AS
SELECT p.series_id, s.model, s.device, s.runtime, s.variant, s.metric, p.measured_at, p.value, s.unit,
       s.higher_is_better, p.results, p.runtime_version, p.host, v.source, v.path, p.line, v.commit, p.version_id
FROM store.points p JOIN store.series s USING (series_id) JOIN store.timeline v USING (version_id);
