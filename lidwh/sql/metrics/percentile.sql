-- An aggregate. Null where too few timings leave none above it: p99 takes a hundred.
create or replace macro percentile(ms, share) as
case when count(ms) * (1 - share) >= 1 then quantile_cont(ms, share) end;
