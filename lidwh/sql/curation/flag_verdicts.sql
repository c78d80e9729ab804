-- Marks the judged rows whose reason is one of $reasons.
insert into flags
select row_id, reason from verdicts where list_contains($reasons::varchar[], reason);
