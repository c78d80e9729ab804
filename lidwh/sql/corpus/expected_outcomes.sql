-- The share of right documents to expect in each band, from the verdicts in it and near it.
-- One row per (language, band). Each band also counts `hope` verdicts that are nearly all right.
-- It is 1 for a class with no verdict.
create or replace macro expected_outcomes(bands, sequence, hope) as table
select
    language,
    own.band,
    coalesce(sum(verdicts), 0) as class_verdicts,
    coalesce(
        (sum(rights * 0.5 ^ abs(near.band - own.band)) + 0.98 * hope)
            / (sum(verdicts * 0.5 ^ abs(near.band - own.band)) + hope),
        1
    ) as right_share
from query_table(bands) as own
left join (
    select language, band, sum(outcome) as rights, count(*) as verdicts
    from query_table(sequence)
    where is_sampled and is_read
    group by all
) as near using (language)
group by language, own.band;
