-- The next $rows documents to read for each of one run's $languages, in an order that hides scores.
-- Within a stratum they are drawn by a hash, which has nothing to do with their truth. Strata get
-- three quarters of all draws by their size, and the rest in equal parts.
-- uses: corpus_predictions, internal.corpus_strata, internal.corpus_draws, internal.shard_cohorts
-- uses: label_verdicts(), score_band(), short_hash()
with shards as materialized (
    from internal.corpus_strata where language in (select unnest($languages))
),

drawn as materialized (
    from internal.corpus_draws semi join shards using (run_id, language, content, band)
),

strata as (
    select
        language,
        cohort,
        band,
        0.75 * sum(documents) / sum(sum(documents)) over own + 0.25 / count(*) over own as share
    from shards
    group by language, cohort, band
    window own as (partition by language)
),

candidates as (
    select
        cohort,
        score_band(score) as band,
        unnest(
            min_by(
                {
                    'corpus': corpus, 'run_id': run_id, 'language': language, 'shard': shard,
                    'content': content, 'position': position, 'id': id, 'checksum': checksum,
                    'bytes': bytes, 'score': score, 'lot': lot
                },
                lot,
                $rows::bigint
            ),
            max_depth := 2
        )
    from (
        select *, predicted as language, short_hash(concat_ws(' ', $seed, id, checksum)) as lot
        from corpus_predictions
        where predicted in (select unnest($languages))
    )
    left join internal.shard_cohorts using (run_id, language, content)
    anti join drawn using (language, content, position)
    group by language, cohort, band
),

turns as (
    select
        candidates.*,
        (
            coalesce(earlier, 0) - 1 + row_number() over (
                partition by candidates.language, candidates.cohort, candidates.band order by lot
            )
        ) / share as turn
    from candidates
    join (
        select strata.*, count(drawn.id) as earlier
        from strata
        left join drawn on drawn.language = strata.language and drawn.band = strata.band
            and drawn.cohort = strata.cohort
        group by all
    ) as sized
        on sized.language = candidates.language and sized.band = candidates.band
        and sized.cohort is not distinct from candidates.cohort
),

chosen as materialized (
    from turns qualify row_number() over (partition by language order by turn, lot) <= $rows
)

select
    language, shard, content, position, id, checksum, bytes, score,
    is_right is not null as was_judged
from chosen
left join label_verdicts('chosen') using (run_id, language, id, checksum)
order by language, short_hash(lot::varchar);
