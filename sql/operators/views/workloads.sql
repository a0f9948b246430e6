-- One row per framework-neutral convolution or dense layer that any graph or tuning log ever had.
-- batch: Batch size; for dense, the rows.
-- in_channels: Input channels or features.
-- out_channels: Output channels or features.
CREATE VIEW workloads AS
SELECT workload_id, label, op, input[1] AS batch, input[2] AS in_channels,
       if(output_padding IS NULL, kernel[1], kernel[2] * groups) AS out_channels,
       * EXCLUDE (workload_id, label, op)
FROM store.workload_rows;
