-- The id of the series of a row of results.
CREATE MACRO store.series_id(r) AS
md5(concat(r.model, chr(31), r.device, chr(31), r.runtime, chr(31), r.variant, chr(31), r.metric, chr(31), r.unit, chr(31),
           r.profile_lineage))[:12];

-- What a row of results measures, in any variant. It leaves the unit out, since a failure may state none.
CREATE MACRO store.benchmark_of(r) AS concat(r.model, chr(31), r.device, chr(31), r.runtime, chr(31), lower(r.metric));

-- The lineages that differ only in numbers, such as a date or a build, are one family.
CREATE MACRO store.family_of(lineage) AS regexp_replace(lineage, '\d+', '', 'g');

-- `Set Up` and `set_up` name one column.
CREATE MACRO store.column_key(name) AS regexp_replace(lower(name), '[^\pL\d]', '', 'g');

-- The labels of a variant. A value may have commas.
CREATE MACRO store.labels_in(variant) AS
coalesce(string_split(regexp_replace(variant, ',([^,=]+=)', chr(31) || '\1', 'g'), chr(31)), []);

-- Labels as a variant; NULL if there are none. `nullif` and `array_to_string` are macros that repeat their argument, so
-- around these long expressions they would make every query of `measurements` slow to plan.
CREATE MACRO store.variant_of(labels) AS list_aggregate(labels, 'string_agg', ',');

-- The text that a reader would make a label of, from a column in `extra`; NULL if it is missing.
CREATE MACRO store.cell_in(extra, name) AS
regexp_replace(trim(regexp_replace(
    extra ->> ('/' || replace(list_filter(json_keys(extra), lambda key: store.column_key(key) = store.column_key(name))[1], '/', '~1')),
    '\s+', ' ', 'g')), '^(\d+)[.,]0$', '\1');

-- The labels that a row gains from those of a row of store.shared_labels.
CREATE MACRO store.gained_labels(r, shared) AS
list_transform(
    list_filter(
        list_transform(shared, lambda each: struct_insert(each, label := each.name || '=' || store.cell_in(r.extra, each.name))),
        lambda each: each.label <> each.name || '=' AND NOT contains(concat(',', r.variant), ',' || each.name || '=')
                     AND coalesce(list_contains(each.only_these, each.label), true)),
    lambda each: each.label);

-- The variant of a row with those labels. A reader puts its own labels last, in order of name.
CREATE MACRO store.with_shared_labels(r, shared) AS
CASE WHEN shared IS NULL OR r.extra IS NULL THEN r.variant
     ELSE store.variant_of([r.outer_variant] || list_transform(
         list_sort(list_transform(store.labels_in(r.own_variant) || store.gained_labels(r, shared),
                                  lambda label: [split_part(label, '=', 1), label])),
         lambda pair: pair[2])) END;

-- A variant without the labels of these names.
CREATE MACRO store.without_labels(variant, names) AS
CASE WHEN names IS NULL THEN variant
     ELSE store.variant_of(list_filter(
              store.labels_in(variant), lambda label: NOT list_contains(names, split_part(label, '=', 1)))) END;

-- One row per path whose file of results was moved. Its old values are no rivals of those that the file has since.
CREATE VIEW store.moved_files AS
WITH last_versions AS (
    SELECT source, path, arg_max(sha256, seq) AS sha256, max(run_id) AS run_id
    FROM store.timeline WHERE NOT is_present AND kind = 'benchmark' GROUP BY ALL
)
SELECT source, old.path, arg_min(new.lineage, (new.run_id, new.path)) AS new_lineage
FROM last_versions old JOIN store.timeline new USING (source, sha256)
WHERE new.path <> old.path AND new.run_id > old.run_id
GROUP BY ALL;

-- The words that can tell a file from others that give the same series. Those of level 1 are the names in its lineage
-- with any date left out, those of level 2 have the date, and those of level 3 are what its path gives as context.
CREATE VIEW store.file_words AS
WITH names AS (
    SELECT version_id, [source] || string_split(coalesce(new_lineage, lineage), '/') AS dated,
           list_transform(dated, lambda name: regexp_replace(
               name, '(19|20)\d\d[-_.]?[01]\d[-_.]?[0-3]\d([-_T ]?[0-2]\d([-_:.]?[0-5]\d){0,2}Z?)?', '*', 'g')) AS undated,
           [version, runtime_version, host] AS context
    FROM store.timeline LEFT JOIN store.moved_files USING (source, path)
)
SELECT version_id, undated, dated, context, list_filter(
           list_transform(undated, lambda name, place: {level: 1, place: place, text: name})
           || list_transform(dated, lambda name, place: {level: 2, place: place, text: name})
           || list_transform(context, lambda name, place: {level: 3, place: place, text: name}),
           lambda word: word.text IS NOT NULL) AS words
FROM names;

-- Those of a file's words that tell files apart in a series, as text.
CREATE MACRO store.file_label(words, telling) AS
coalesce(list_aggregate(list_transform(
    list_filter(words, lambda word: list_contains(telling, word)), lambda word: word.text), 'string_agg', '/'), '');

-- The variant of a result of a file with these words, under a row of store.split_series.
CREATE MACRO store.with_file_label(variant, words, split) AS
CASE WHEN split.words IS NULL THEN variant
     WHEN store.file_label(words, split.words) = coalesce(split.first_label, '') THEN variant
     ELSE concat_ws(',', variant, 'file=' || coalesce(nullif(store.file_label(words, split.words), ''), 'other')) END;
