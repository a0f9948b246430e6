-- The standing findings that belong to $owner, as findings.sql names them.
SELECT check_name || ' ' || key FROM store.finding_owners WHERE lower($owner) IN [lower(owner) FOR owner IN owners];
