-- What each check and expectation suite examined: broken ones first, then those that found something or left some out.
SELECT check_name, category, title, advice, compares, subjects, compared, failed, not_compared, error
FROM checks
ORDER BY error IS NULL, failed = 0, compared = subjects, subjects = 0, category, check_name;
