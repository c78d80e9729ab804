-- For each class, the model in `opinions` whose agreement alone would keep the most documents at
-- the target, with a margin to prove it by, going by the verdicts in `ranked`.
-- uses: internal.stored_documents
with read as materialized (
    select *, documents / count(*) over (partition by language, band) as weight
    from ranked
    join bands using (language, band)
    where is_sampled and is_read
),

said as (
    select run_id, shard_id, position, raw_label
    from internal.stored_documents
    semi join read using (shard_id, position)
),

agreeing as (
    select
        read.language,
        opinions.model,
        count(*) as verdicts,
        any_value(target) as target,
        sum(weight) as documents,
        sum(weight * outcome) / sum(weight) as purity
    from read
    join said using (shard_id, position)
    join opinions on opinions.language = read.language and opinions.run_id = said.run_id
    where list_contains(labels, raw_label)
    group by read.language, opinions.model
)

select language, model, documents / whole as share
from agreeing
join (select language, sum(weight) as whole from read group by all) using (language)
where verdicts >= 10 and purity >= target + (1 - target) / 3
qualify row_number() over (partition by language order by documents desc, model) = 1;
