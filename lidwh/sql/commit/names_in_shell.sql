-- Every table, view and macro in lidwh.duckdb, the user's own included.
select table_name from information_schema.tables where table_schema = 'main'
union
select function_name from duckdb_functions() where not internal and schema_name = 'main';
