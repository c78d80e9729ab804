-- How much of what is kept of each class and slice is truly that class, by the draws of `plans`.
-- One row per (run_id, language, slice). `sizes` are from slice_sizes, and `judged_rows` from
-- judged_documents.
-- Text in no language is wrong. A skipped document, and one that nobody can tell, count as wrong
-- in purity and low, and as right in high. So does a stratum with no verdict, in low and high.
-- The interval is Wilson's with a continuity correction, at Kish's effective size.
-- uses: plan_strata(), weighted_draws(), label_verdicts(), wilson_bound()
create or replace macro purity_of(sizes, judged_rows, plans) as table
with strata as materialized (from plan_strata(sizes, plans)),

draws as materialized (from weighted_draws('strata')),

kept as materialized (from query_table(judged_rows) where is_kept),

slices as materialized (
    select run_id, language, slice, content, sum(documents) as documents
    from query_table(sizes)
    where is_kept and slice is not null
    group by all
),

covered as (
    select run_id, language, plan_id, slice, sum(slices.documents * share) as covered
    from (from strata semi join draws using (run_id, language, plan_id, cohort, band))
    join slices using (run_id, language, content)
    group by all
),

samples as (
    select
        run_id, language, plan_id, slice,
        count(*) filter (is_read) as sampled,
        count(*) filter (not is_read) as unread,
        sum(weight * (is_right is true)::integer) / sum(weight) as least_share,
        sum(weight * (is_right is not false)::integer) / sum(weight) as most_share,
        sum(weight) ^ 2 / sum(weight ^ 2) as size
    from draws
    join (select distinct run_id, language, content, position, slice from kept)
        using (run_id, language, content, position)
    group by run_id, language, plan_id, slice
),

-- Samples of the same documents add up, unless one has gone on from the other and holds its draws.
pooled as (
    select
        run_id, language, slice,
        round(covered, 3) as covered,
        plan_id in (select prior from query_table(plans) as later
            where later.run_id = samples.run_id and later.language = samples.language
                and prior is not null) as is_continued,
        sum(sampled) as sampled,
        sum(unread) as unread,
        sum(size * least_share) / sum(size) as least_share,
        sum(size * most_share) / sum(size) as most_share,
        sum(size) as size
    from samples
    join covered using (run_id, language, plan_id, slice)
    group by all
),

-- Whatever the samples say, the documents that have a verdict are known.
known as (
    select
        run_id, language, slice,
        count(distinct (checksum, bytes)) as judged,
        count(*) filter (is_right) as rights,
        count(*) filter (not is_right) as wrongs,
        count(*) as read
    from kept
    join label_verdicts('kept') using (run_id, language, id, checksum)
    group by run_id, language, slice
),

estimates as (
    select
        *,
        least(coalesce(covered / documents, 0), 1) as coverage,
        coalesce(rights, 0) / documents as at_least,
        1 - coalesce(wrongs, 0) / documents as at_most,
        case when size > 0
            then wilson_bound(greatest(least_share - 0.5 / size, 0), size, -1.96) * coverage
        end as low,
        case when size > 0
            then wilson_bound(least(most_share + 0.5 / size, 1), size, 1.96) * coverage + 1 - coverage
        end as high
    from (select run_id, language, slice, sum(documents) as documents from slices group by all)
    left join pooled using (run_id, language, slice)
    left join known using (run_id, language, slice)
    -- Of samples that cover different documents, the one that gives the narrowest interval.
    qualify row_number() over (
        partition by run_id, language, slice
        order by coverage * (1 - 1 / sqrt(size + 1)) desc, is_continued
    ) = 1
)

select
    run_id,
    language,
    slice,
    documents::bigint as documents,
    coalesce(judged, 0) as judged,
    case
        when read = documents then at_least
        when sampled > 0 then least(greatest(least_share, at_least), at_most)
    end as purity,
    case read when documents then at_least else least(greatest(low, at_least), at_most) end as low,
    case read when documents then at_most else greatest(least(high, at_most), at_least) end as high,
    coalesce(sampled, 0)::bigint as sampled,
    coverage,
    coalesce(unread, 0)::bigint as unread
from estimates;
