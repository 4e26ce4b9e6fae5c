COPY (SELECT page, count(DISTINCT user) AS users FROM 'events.csv' GROUP BY page ORDER BY page) TO 'out.csv';
