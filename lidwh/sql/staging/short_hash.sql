-- 63 bits of md5, which unlike hash() is the same in every version of DuckDB.
create or replace macro short_hash(text) as
(md5_number(text) & 9223372036854775807)::bigint;
