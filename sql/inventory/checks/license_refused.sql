-- title: A model's licence is not allowed
-- category: conformance
-- severity: warning
-- advice: Remove the model, state its licence in its card or a LICENSE file, or add the licence to `licenses` in [policy].
-- reads: any
SELECT version_id, 'licence' AS subject, license_keys AS faults,
       if(license IS NULL AND status = 'rejected', NULL, license IS NULL OR len(refused_licenses) > 0) AS failed,
       CASE WHEN failed IS NULL THEN 'its file could not be read'
            WHEN license IS NULL THEN model || ' states no licence, and the policy asks for one'
            ELSE format('{} has the licence {}, which the policy does not allow', model, array_to_string(refused_licenses, ' and '))
       END AS message,
       concat_ws(' ', 'refused licence', source, license_keys) AS cause,
       concat(if(count(DISTINCT model) OVER same = 1, model || ' has', counted(count(DISTINCT model) OVER same, 'model') || ' have'),
              if(license IS NULL, ' no licence', ' a licence that is not allowed'),
              if(len(license_keys) = 1, ': ' || license, '')) AS title
FROM store.variants WHERE until_run IS NULL AND refused_licenses IS NOT NULL
WINDOW same AS (PARTITION BY source, license_keys, status = 'rejected' AND license IS NULL);
