-- The newest result of each series, with the SHA-256 of the model's file if its row states one.
-- reads: store.series, timeline, result_parts and measurement_rows
WITH extras AS (
    SELECT version_id, if(is_borrowed, NULL, line) AS line, value, extra
    FROM store.timeline JOIN store.result_parts USING (content_id) JOIN store.measurement_rows USING (part_id)
    WHERE version_id IN (SELECT newest_version_id FROM store.series) AND regexp_matches(extra, '(?i)sha|hash|checksum|digest')
), hashes AS (
    -- A shortened hash counts only under a key that says SHA-256, since a commit's looks the same.
    SELECT version_id, line, value, lower(coalesce(
               nullif(regexp_extract(extra, '(?i)"(?:(?:model|file|weights|onnx)[ _.-]?)?sha[_-]?256": ?"(?:sha256:)?([0-9a-f]{7,64})"', 1), ''),
               nullif(regexp_extract(extra, '(?i)"(?:(?:model|file|weights|onnx)[ _.-]?)?(?:sha|hash|checksum|digest)": ?"(?:sha256:)?([0-9a-f]{64})"', 1), '')
           )) AS sha256
    FROM extras
), by_row AS (
    -- A point is found by its line and value. The median of several rows has only a line, and some formats have no lines.
    SELECT version_id, place, min(sha256) AS sha256
    FROM (SELECT version_id, sha256, unnest([concat(line, ' ', value), concat(line, ' ')]) AS place FROM hashes)
    GROUP BY ALL HAVING count(DISTINCT sha256) = 1
)
SELECT s.series_id, s.model, s.runtime, s.variant, s.source, s.path, s.newest_at AS measured_at, v.run_id, v.commit,
       coalesce(exact.sha256, same_line.sha256) AS sha256
FROM store.series s
JOIN store.timeline v ON v.version_id = s.newest_version_id
LEFT JOIN by_row exact ON exact.version_id = v.version_id AND exact.place = concat(s.newest_line, ' ', s.newest_value)
LEFT JOIN by_row same_line ON same_line.version_id = v.version_id AND same_line.place = s.newest_line || ' ';
