-- The shortest length in a bucket.
create or replace macro bucket_start(bucket) as
regexp_extract(bucket, '^\d+')::integer;
