-- What changed from run_a to run_b. One row per gold language.
-- fixed and broken count its own rows; went_to says where the broken ones went (und: abstained).
-- gained and shed count the other rows that are newly, or no longer, taken for it.
-- Each run is an id or a model's name, with dataset where the models have run on several.
-- uses: named_run(), internal.dataset_runs, changed_rows(), moves(), tallies(), selection()
-- uses: class_name()
create or replace macro language_changes(
    run_a, run_b, matching := 'aligned', max_length := null,
    scenario := 'all', only_languages := null, min_support := 0, other_rows := true,
    classes := 'auto', sets := 'loose', dataset := null
) as table
with named_pair as materialized (
    select named_run(run_a, dataset) as id_a, named_run(run_b, dataset) as id_b
),

pair as materialized (
    from named_pair
    where (
        select case
            when count(distinct dataset_id) = 1 then true
            else error('The two runs are not on the same rows.')
        end
        from internal.dataset_runs
        semi join named_pair on run_id in (id_a, id_b)
    )
),

scores as materialized (
    from tallies((select [id_a, id_b] from pair), selection(
        matching, max_length, scenario, only_languages, min_support, other_rows, classes, sets
    ))
    where is_gold
),

cells as (
    select gold, predicted_a, predicted_b, count(*) as samples
    from changed_rows((select id_a from pair), (select [id_b] from pair), selection(
        matching, max_length, scenario, only_languages, min_support, other_rows, classes, sets
    ))
    where other_rows or gold in (select unnest(gold_sets) from scores)
    group by gold, predicted_a, predicted_b
),

partners as (
    select
        language,
        kind,
        sum(samples)::bigint as samples,
        array_to_string(list(other || ' ' || samples order by samples desc, other)[:3], ', ') as top
    from (
        select
            language,
            kind,
            coalesce(
                case kind when 'fixed' then predicted_a when 'broken' then predicted_b else gold end,
                'und'
            ) as other,
            sum(samples) as samples
        from moves('cells', sets)
        group by all
    )
    group by language, kind
),

changes as (
    select
        language,
        a.gold_rows as support,
        a.f1 as f1_a,
        b.f1 as f1_b,
        coalesce(b.f1 - a.f1, 0) as change,
        coalesce(max(samples) filter (kind = 'fixed'), 0) as fixed,
        coalesce(max(samples) filter (kind = 'broken'), 0) as broken,
        coalesce(max(samples) filter (kind = 'gained'), 0) as gained,
        coalesce(max(samples) filter (kind = 'shed'), 0) as shed,
        max(top) filter (kind = 'broken') as went_to,
        max(top) filter (kind = 'fixed') as came_from,
        max(top) filter (kind = 'gained') as gained_from
    from (from scores where run_id = (select id_a from pair)) as a
    join (from scores where run_id = (select id_b from pair)) as b using (language)
    left join partners using (language)
    group by language, a.gold_rows, a.f1, b.f1
)

select language, class_name(changes.language) as name, * exclude (language)
from changes
order by change, language;
