-- The length bucket of a text of n_chars code points. Stored counts use these buckets.
create or replace macro length_bucket(n_chars) as
case
    when n_chars < 10 then '0-9'
    when n_chars < 20 then '10-19'
    when n_chars < 50 then '20-49'
    when n_chars < 100 then '50-99'
    when n_chars < 200 then '100-199'
    when n_chars < 500 then '200-499'
    when n_chars >= 500 then '500+'
end;
