COPY (SELECT *, units * 2 AS double FROM 'sales.csv' WHERE size != 'huge') TO 'out.csv';
