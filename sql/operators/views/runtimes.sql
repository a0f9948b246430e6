-- One row per built-in runtime.
-- operators: The operators in its table, aliases aside. NULL for ONNX Runtime while the warehouse has no ONNX model.
CREATE VIEW runtimes AS
SELECT r.*, operators
FROM store.runtimes r
LEFT JOIN (SELECT runtime, count(*) AS operators FROM store.runtime_op_rows WHERE alias_of IS NULL GROUP BY runtime)
    USING (runtime);

-- One row per name of an operator of a built-in runtime. For `onnx`, each operator is shown as of its newest version.
-- ONNX Runtime's are listed once the warehouse has an ONNX model.
CREATE VIEW runtime_ops AS
SELECT runtime, op_type, alias_of, built, type_index, weights, unknown_attrs, extra::JSON AS extra
FROM store.runtime_op_rows;

-- One row per attribute of an operator of a built-in runtime, under each of the operator's names.
CREATE VIEW runtime_attrs AS
SELECT runtime, op_type, name, key, type, default_value, required, choices FROM store.runtime_attr_rows;
