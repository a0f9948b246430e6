-- How many convolutions of each model are tuned for each hardware? tuned_s is a partial sum, not a latency.
-- params: path = "%", hardware = "%"
SELECT path, hardware, convs, convs_tuned, tuned_s FROM hardware_coverage
WHERE path LIKE $path AND hardware LIKE $hardware ORDER BY path, hardware;
