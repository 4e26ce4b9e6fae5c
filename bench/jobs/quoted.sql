COPY (SELECT store, product, count(*) AS sales, sum(units * price) AS revenue
      FROM 'sales.csv' GROUP BY store, product ORDER BY store, product) TO 'out.csv';
