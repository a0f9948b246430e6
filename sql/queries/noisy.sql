-- Which series, and which devices, are too noisy to trust? Noise is a night's usual scatter as a share of the level.
-- params: noise = 0.05
SELECT name, noise, device, median(noise) OVER device AS device_noise,
       avg((noise > $noise)::INTEGER) OVER device AS noisy_share_of_device
FROM series WINDOW device AS (PARTITION BY device)
QUALIFY noise > $noise ORDER BY noise DESC, name;
