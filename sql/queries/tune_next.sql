-- What should be tuned next? Untuned workloads, ranked by the MACs that they cover across the zoo.
-- params: hardware = "%", top = 10
SELECT hardware, label, macs, models, nodes, such_as FROM untuned_workloads WHERE hardware LIKE $hardware
QUALIFY row_number() OVER (PARTITION BY hardware ORDER BY macs DESC, label) <= $top
ORDER BY hardware, macs DESC, label;
