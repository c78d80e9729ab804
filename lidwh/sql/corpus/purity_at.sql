-- The share of a language's documents with at least some score that are truly in it.
-- One row per (run_id, language, threshold) of `cuts`, where a null threshold keeps every document.
-- `draws` is like weighted_draws. The interval is Wilson's at Kish's effective size, and is exact
-- if every document was judged. Strata with no verdict may be all right or all wrong, and widen it.
-- uses: score_band(), wilson_bound()
create or replace macro purity_at(cuts, draws) as table
with sums as (
    select
        cut.run_id,
        cut.language,
        threshold,
        count(is_right) as sampled,
        sum(weight) filter (is_right is not null) as covered,
        coalesce(sum(weight) filter (is_right is null), 0) as uncovered,
        sum(weight * is_right::integer) / covered as purity,
        covered ^ 2 / sum(weight ^ 2) filter (is_right is not null) as effective_size,
        max(weight) filter (is_right is not null) < 1 + 1e-9 as is_census
    from query_table(cuts) as cut
    left join query_table(draws) as draw
        on draw.run_id = cut.run_id and draw.language = cut.language and (
            threshold is null
            or score >= threshold
            or (is_right is null and band >= score_band(threshold))
        )
    group by cut.run_id, cut.language, threshold
)

select
    run_id,
    language,
    threshold,
    sampled,
    effective_size,
    coalesce(covered / (covered + uncovered), 0) as coverage,
    purity,
    case
        when is_census then purity
        when sampled > 0 then wilson_bound(purity, effective_size, -1.96)
        else 0
    end * coverage as low,
    case
        when is_census then purity
        when sampled > 0 then wilson_bound(purity, effective_size, 1.96)
        else 1
    end * coverage + 1 - coverage as high
from sums;
