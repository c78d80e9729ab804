-- DuckDB's own table functions.
select distinct function_name from duckdb_functions() where function_type = 'table';
