-- The ranking. One row per model and dataset, best macro F1 first. samples counts the scored rows.
-- A false alarm is a language named for a non-language (zxx) row.
-- uses: scorings(), counts(), language_tallies(), selection(), averaged(), is_correct(), ranking()
create or replace macro leaderboard(
    matching := 'aligned', only_runs := null, max_length := null,
    scenario := 'all', only_languages := null, min_support := 0, other_rows := true,
    classes := 'auto', sets := 'loose'
) as table
with asked as materialized (
    select *, split_part(scoring, ' ', 2) as scored_by from scorings(only_runs, matching, classes)
),

-- Each run is scored as asked, with exact matching, and by any scripts and varieties.
-- Without the folding, a macrolanguage that was asked for stands for its members.
passes as materialized (
    select * replace (
        case when pass = 'variety' then matching || ' variety' else pass end as scoring,
        matching = 'macrolanguage' and pass like 'exact %' as with_members
    )
    from (
        select * replace (
            unnest(list_distinct([
                scoring,
                'exact ' || scored_by,
                case when has_scripts then matching || ' script' end,
                case when has_varieties then 'variety' end
            ])) as pass
        )
        from asked
    )
),

counted as materialized (from counts('passes', max_length)),

tallied as not materialized (
    from language_tallies('passes', 'counted', selection(
        matching, max_length, scenario, only_languages, min_support, other_rows, classes, sets
    ))
),

averages as materialized (from averaged('tallied')),

unscored as (
    select
        run_id,
        pass,
        coalesce(sum(samples) filter (gold is null), 0)::bigint as unlabelled,
        coalesce(sum(samples) filter (gold = 'zxx'), 0)::bigint as non_language,
        sum(samples * (not is_correct(gold, predicted))::integer) filter (gold = 'zxx')
        / non_language as false_alarm_rate
    from counted
    group by run_id, pass
),

run_scores as (
    select
        asked.run_id,
        coalesce(own.samples, 0) as samples,
        coalesce(own.languages, 0) as languages,
        own.accuracy,
        own.macro_f1,
        exact.macro_f1 as macro_f1_exact,
        own.macro_f1_observed,
        own.macro_f1_supported,
        own.languages_supported,
        own.macro_precision,
        own.macro_recall,
        own.micro_precision,
        own.micro_recall,
        own.micro_f1,
        own.micro_f1_gold_only,
        own.mean_fpr,
        own.abstention_rate,
        unlabelled,
        non_language,
        false_alarm_rate,
        scored_by as classes,
        scripts.macro_f1 as macro_f1_script,
        varieties.macro_f1 as macro_f1_variety
    from asked
    join unscored using (run_id, pass)
    left join averages as own using (run_id, pass)
    left join averages as exact
        on exact.run_id = asked.run_id and exact.pass = 'exact ' || scored_by
    left join averages as scripts
        on scripts.run_id = case when has_scripts then asked.run_id end
        and scripts.pass = matching || ' script'
    left join averages as varieties
        on varieties.run_id = asked.run_id and varieties.pass = 'variety'
)

from ranking('run_scores');
