-- title: A setting in a model's package changed
-- category: model_drift
-- severity: warning
-- advice: Accept the change if it was meant, or restore the earlier file.
-- reads: package, any
-- baseline: package
WITH accepted AS (
    SELECT source, path, max(closed_run) AS accepted_run FROM store.findings WHERE accepted AND baseline = 'package' GROUP BY ALL
), pairs AS (
    SELECT source, path, arg_max(v, (from_run, model)) FILTER (until_run IS NULL) AS new,
           coalesce(arg_max(v, from_run) FILTER (from_run <= accepted_run AND problem IS NULL),
                    arg_min(v, from_run) FILTER (problem IS NULL)) AS old
    FROM store.package_versions v LEFT JOIN accepted USING (source, path)
    WHERE role NOT IN ('card', 'license')
    GROUP BY source, path HAVING new IS NOT NULL
), settings AS (
    -- A file that was not looked into has only its hash to compare.
    SELECT source, path, old.unread IS NOT NULL OR new.unread IS NOT NULL AS is_opaque,
           if(is_opaque, MAP {'SHA-256': old.sha256[:12]}, old.settings::JSON::MAP(VARCHAR, VARCHAR)) AS old_values,
           if(is_opaque, MAP {'SHA-256': new.sha256[:12]}, new.settings::JSON::MAP(VARCHAR, VARCHAR)) AS new_values
    FROM pairs WHERE old.sha256 <> new.sha256 AND new.problem IS NULL
), differences AS (
    SELECT source, path, key, old_values[key] AS before, new_values[key] AS after,
           CASE WHEN before IS NULL THEN format('{} is now {}, and was not set', key, after)
                WHEN after IS NULL THEN format('{} is no longer set, and was {}', key, before)
                ELSE format('{} is now {}, was {}', key, after, before) END AS text
    FROM (SELECT *, unnest(list_distinct(map_keys(old_values) || map_keys(new_values))) AS key FROM settings)
    WHERE before IS DISTINCT FROM after
), changes AS (
    SELECT source, path, list(text ORDER BY before IS NULL, key) AS texts,
           list(json_object('change', CASE WHEN before IS NULL THEN 'added' WHEN after IS NULL THEN 'removed' ELSE 'setting' END,
                            'field', key, 'before', before, 'after', after) ORDER BY before IS NULL, key)[:100] AS listed
    FROM differences GROUP BY ALL
)
SELECT source, path, new.role AS subject, source || '/' || path AS key, if(new.problem IS NULL, texts IS NOT NULL, NULL) AS failed,
       if(failed, concat_ws('; ', array_to_string(texts[:3], '; '), if(len(texts) > 3, counted(len(texts) - 3, 'more change'), NULL)),
          'the file is damaged') AS message,
       texts AS faults, concat_ws(' ', 'changed package', source, new.model) AS cause,
       if(count(texts) OVER (PARTITION BY source, new.model) = 1,
          '{path} changed: ' || if(len(texts) = 1, texts[1], counted(len(texts), 'setting')),
          '{n} files of ' || new.model || ' have other settings') AS title,
       if(failed, json_object('changes', listed), NULL) AS details
FROM pairs LEFT JOIN changes USING (source, path);
