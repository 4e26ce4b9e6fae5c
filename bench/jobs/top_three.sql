COPY (SELECT user, unnest(max(ts, 3)) AS ts FROM 'events.csv' GROUP BY user ORDER BY user, ts DESC) TO 'out.csv';
