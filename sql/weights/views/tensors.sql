-- One row per stored tensor of each version of a checkpoint, or of an ONNX, TFLite or OpenVINO graph.
CREATE VIEW history.tensors AS
SELECT v.source, v.path, t.* EXCLUDE (part_id), v.version_id, v.lineage, v.version_at, v.is_current
FROM store.version_parts v JOIN store.tensor_rows t USING (part_id);

-- One row per stored tensor of a checkpoint, or of an ONNX, TFLite or OpenVINO graph.
CREATE VIEW tensors AS SELECT * EXCLUDE (lineage, version_at, is_current) FROM history.tensors WHERE is_current;

-- One row per key that a version of a model file states about itself.
CREATE VIEW history.model_metadata AS
SELECT v.source, v.path, m.* EXCLUDE (part_id), v.version_id, v.lineage, v.version_at, v.is_current
FROM store.version_parts v JOIN store.metadata_rows m USING (part_id);

-- One row per key that a model file states about itself, such as a GGUF key or one of safetensors' __metadata__.
CREATE VIEW model_metadata AS
SELECT * EXCLUDE (lineage, version_at, is_current) FROM history.model_metadata WHERE is_current;

-- Each version of each checkpoint.
CREATE VIEW store.checkpoints AS
SELECT v.* EXCLUDE (runtime), c.* EXCLUDE (part_id) FROM store.version_parts v JOIN store.checkpoint_rows c USING (part_id);
