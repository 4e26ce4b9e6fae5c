COPY (SELECT *, a * b AS c FROM 'samples.csv') TO 'out.csv';
