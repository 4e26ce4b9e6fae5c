COPY (SELECT sensor, median(b) AS median FROM 'samples.csv' GROUP BY sensor ORDER BY sensor) TO 'out.csv';
