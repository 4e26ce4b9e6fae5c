COPY (SELECT string_split(f[6], '/')[2] AS section, f[7]::INT AS status, sum(f[8]::BIGINT) AS bytes
      FROM (SELECT string_split(line, ' ') AS f
            FROM read_csv('access.log', header = false, auto_detect = false, delim = '\t', quote = '', columns = {line: 'VARCHAR'}))
      GROUP BY section, status ORDER BY section, status) TO 'out.csv';
