-- Which series were not compared last night, why, and when did their device last report?
SELECT device, device_last_at, name, reason, last_at FROM uncompared_series ORDER BY device, name;
