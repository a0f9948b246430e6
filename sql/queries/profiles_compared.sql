-- Which operators account for the difference between two profiles, given by their paths?
-- params: old = "", new = ""
SELECT name, op_type, change, before_s, after_s, added_s
FROM profile_diff((SELECT max(version_id) FROM profile_totals WHERE path = $old),
                  (SELECT max(version_id) FROM profile_totals WHERE path = $new))
WHERE added_s <> 0 ORDER BY added_s DESC;
