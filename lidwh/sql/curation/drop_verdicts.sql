-- Drops the other judged rows.
insert into drops
select *, $step from verdicts where not list_contains($reasons::varchar[], reason);
