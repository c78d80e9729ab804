-- The meaning of a raw label, unless the join to its mapping found none: that would pass for an
-- abstention. Only the stock shell, which has no snapshot, can see a run before its labels.
create or replace macro if_mapped(raw, joined, meaning) as
case
    when getvariable('lidwh_has_snapshot') is null and raw is not null and joined is null
        then error('An ingest finished mid-query. Run it again.')
    else meaning
end;
