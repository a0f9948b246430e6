-- Each expectation with its result, failed ones first.
SELECT check_name, expectation, column_name, arguments, severity, success, examined, unexpected, observed
FROM expectations
ORDER BY success, check_name, position;
