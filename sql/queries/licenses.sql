-- Which licence does each model have, which file says so, and does the policy allow it?
SELECT model, license, license_id, license_origin, license_allowed, count(*) AS variants
FROM inventory GROUP BY ALL ORDER BY license_allowed NULLS LAST, license_id NULLS FIRST, license NULLS FIRST, model, license_origin;
