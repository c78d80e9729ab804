-- What changed from run_a to run_b. One row per gold language.
-- fixed and broken count its own rows; went_to says where the broken ones went (und: abstained).
-- gained and shed count the rows of other languages that are newly, or no longer, taken for it.
-- uses: paired_cells(), language_scores()
create or replace macro language_changes(
    run_a, run_b, matching := 'aligned', max_length := null,
    scenario := 'all', only_languages := null, min_support := 0, other_rows := true
) as table
with scores as materialized (
    from language_scores(
        matching, [run_a, run_b], max_length, scenario, only_languages, min_support, other_rows
    )
    where support > 0
),

cells as materialized (
    select gold, predicted_a, predicted_b, correct_a, correct_b, samples
    from paired_cells([run_a], [run_b], matching, max_length)
    where predicted_a is distinct from predicted_b
        and (other_rows or gold in (select language from scores))
),

moves as (
    select gold as language, 'fixed' as kind, predicted_a as other, samples
    from cells where correct_b and not correct_a
    union all
    select gold, 'broken', predicted_b, samples from cells where correct_a and not correct_b
    union all
    select predicted_b, 'gained', gold, samples from cells where not correct_b
    union all
    select predicted_a, 'shed', gold, samples from cells where not correct_a
),

partners as (
    select
        language,
        kind,
        sum(samples)::bigint as samples,
        array_to_string(list(other || ' ' || samples order by samples desc, other)[:3], ', ') as top
    from (
        select language, kind, coalesce(other, 'und') as other, sum(samples) as samples
        from moves
        group by all
    )
    group by language, kind
)

select
    language,
    a.name,
    a.support,
    a.f1 as f1_a,
    b.f1 as f1_b,
    b.f1 - a.f1 as change,
    coalesce(max(samples) filter (kind = 'fixed'), 0) as fixed,
    coalesce(max(samples) filter (kind = 'broken'), 0) as broken,
    coalesce(max(samples) filter (kind = 'gained'), 0) as gained,
    coalesce(max(samples) filter (kind = 'shed'), 0) as shed,
    max(top) filter (kind = 'broken') as went_to,
    max(top) filter (kind = 'fixed') as came_from,
    max(top) filter (kind = 'gained') as gained_from
from (from scores where run_id = run_a) as a
join (from scores where run_id = run_b) as b using (language)
left join partners using (language)
group by language, a.name, a.support, a.f1, b.f1
order by change, language;
