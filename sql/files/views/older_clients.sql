-- DuckDB 2 stores if() as a call of a built-in macro. Older clients have none, and find this one in its place.
CREATE MACRO if(condition, if_true, otherwise) AS CASE WHEN condition THEN if_true ELSE otherwise END;
