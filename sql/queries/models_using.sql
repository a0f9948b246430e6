-- Which models use an operator, perhaps with an attribute of some value?
-- params: op_type = "%", attribute = "", value = "%"
SELECT path, op_type, count(*) AS nodes, some_of(list(name ORDER BY position), 3) AS such_as
FROM history.ops
WHERE is_current AND op_type ILIKE $op_type AND ($attribute = '' OR (attrs ->> $attribute) LIKE $value)
GROUP BY path, op_type ORDER BY path, op_type;
