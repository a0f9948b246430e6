-- For `zooaudit diff`: makes the one runtime of a scratch warehouse the next version of its lineage.
INSERT INTO store.contents (content_id, kind, format, status) VALUES ($id, 'catalog', 'built-in', 'ok');
INSERT INTO store.parts (content_id, part_id, end_byte, status) VALUES ($id, $id, 0, 'ok');
INSERT INTO store.versions (version_id, source, path, content_id, fingerprint, size, seen_at, seen_order, run_id)
VALUES ($id, $source, $path, $id, '', 0, $now, $order, $order);
INSERT INTO store.catalog_rows SELECT $id, framework FROM store.runtimes;
INSERT INTO store.catalog_op_rows BY NAME SELECT $id AS part_id, * EXCLUDE (runtime) FROM store.runtime_op_rows;
INSERT INTO store.catalog_attr_rows BY NAME SELECT $id AS part_id, * EXCLUDE (runtime) FROM store.runtime_attr_rows;
