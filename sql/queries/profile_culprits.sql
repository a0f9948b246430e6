-- Which operators account for the difference between each profile and its baseline?
-- params: path = "%", top = 10
SELECT path, name, op_type, change, before_s, after_s, added_s
FROM profile_changes WHERE path LIKE $path AND added_s <> 0
QUALIFY row_number() OVER (PARTITION BY version_id ORDER BY abs(added_s) DESC, rank) <= $top
ORDER BY path, added_s DESC;
