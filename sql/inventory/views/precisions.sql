-- A series' variant without the labels that name its precision.
CREATE MACRO store.without_precision(variant) AS
nullif(array_to_string([label FOR label IN string_split(variant, ',') IF NOT regexp_matches(
    label, '(?i)^(precision|quantization|dtype)=|=((b?fp?|float|q?u?int)\d+|w\d+a\d+|[it]?q\d\w*|quantized)$')], ','), '');

-- The precision of the weights of each of these versions: the type that holds most of their elements.
-- It is `packed` for GPTQ and AWQ, whose number of bits only their config has.
CREATE MACRO store.precisions(versions) AS TABLE
WITH wanted AS (
    SELECT version_id, part_id FROM store.version_parts WHERE version_id IN (SELECT unnest(versions))
), stored_tensors AS (
    -- bitsandbytes puts two values in a byte.
    SELECT version_id, name, dtype, elements::HUGEINT AS elements,
           dtype = 'uint8' AND bool_or(contains(name, 'quant_state.bitsandbytes__')) OVER (PARTITION BY version_id) AS is_nf4,
           dtype = 'int32' AND ends_with(name, '.qweight') AS is_packed
    FROM wanted JOIN store.tensor_rows USING (part_id)
), packing_operators AS (
    SELECT version_id, op_type, coalesce(try_cast(attrs ->> 'bits' AS UTINYINT), 4) AS bits,
           try_cast(attrs ->> 'K' AS INTEGER)::HUGEINT * try_cast(attrs ->> 'N' AS INTEGER) AS elements
    FROM wanted JOIN store.op_rows USING (part_id) WHERE op_type LIKE '%MatMulNBits' OR op_type LIKE '%MatMulBnb4'
), quantized_graphs AS (
    -- Without its weights, an ncnn or MXNet graph still says which of its layers are quantized.
    SELECT version_id FROM wanted JOIN store.op_rows USING (part_id)
    SEMI JOIN (FROM store.model_rows WHERE framework IN ('ncnn', 'mxnet') AND weights_sha256 IS NULL) USING (part_id)
    WHERE op_kind IN ('conv', 'depthwise_conv', 'dense', 'fused') GROUP BY version_id
    -- A fused node says so for the layer inside it, which has a row of its own.
    HAVING count_if(contains(op_type, 'quantized_') OR regexp_matches(essence, '(?i)"(int8_scale_term": ?"?[1-9]|quantized": ?"?(true|1))'))
           > count_if(op_kind <> 'fused') / 2
), types AS (
    SELECT version_id, CASE WHEN is_nf4 THEN 'nf4' WHEN is_packed THEN 'packed' ELSE dtype END AS dtype,
           elements * CASE WHEN is_nf4 THEN 2 WHEN is_packed THEN 8 ELSE 1 END AS elements
    FROM stored_tensors
    UNION ALL SELECT version_id, dtype, elements FROM wanted JOIN store.weight_type_rows USING (part_id)
    UNION ALL SELECT version_id, if(op_type LIKE '%Bnb4', 'nf4', 'int' || bits), elements FROM packing_operators
    UNION ALL SELECT version_id, 'uint8', -elements * bits // 8 FROM packing_operators
    -- These two outweigh all the others. file_type is GGUF's own name for its mix of types.
    UNION ALL SELECT version_id, 'int8', 1e30::HUGEINT FROM quantized_graphs
    UNION ALL SELECT version_id, file_type, 1e30::HUGEINT FROM wanted JOIN store.checkpoint_rows USING (part_id)
), totals AS (
    SELECT version_id, sum(elements) AS elements,
           regexp_replace(regexp_replace(regexp_replace(dtype, '^uint', 'int'), '^(bfloat|BF)', 'bf'), '^(float|F)(\d+).*', 'fp\2') AS precision
    FROM types WHERE NOT regexp_full_match(dtype, 'bool|u?int(32|64)|string|object')  -- shapes and indexes are no weights
    GROUP BY ALL
)
SELECT version_id, arg_max(precision, (elements, precision)) AS precision FROM totals WHERE elements > 0 GROUP BY version_id;
