-- How DuckDB parses a query, as JSON.
select json_serialize_sql(?);
