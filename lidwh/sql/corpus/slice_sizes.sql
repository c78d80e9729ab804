-- How many of some documents each shard has in each class and slice.
-- The slices that have none of the `judged` documents are counted together, as null.
-- uses: score_band()
create or replace macro slice_sizes(documents, judged) as table
select
    own.run_id,
    own.language,
    case when own.slice is null then '' else known.slice end as slice,
    is_kept,
    content,
    score_band(score) as band,
    count(*) as documents
from query_table(documents) as own
left join (select distinct run_id, language, slice from query_table(judged)) as known
    using (run_id, language, slice)
group by all;
