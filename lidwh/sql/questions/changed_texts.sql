-- The rows that language_changes() counts as one $kind for $language: fixed, broken, gained or shed.
-- With no language, fixed and broken are the scored rows that only one of the runs gets right, and
-- gained and shed are those of any gold language.
-- uses: tallies(), changed_rows(), moves(), class_name()
with scores as materialized (
    from tallies($only_runs, $selection) where is_gold and run_id = $run_a
),

changed as materialized (
    select *, gold in (select unnest(gold_sets) from scores) as is_scored
    from changed_rows($run_a, [$run_b], $selection)
    where $other_rows or is_scored
),

cells as (select gold, predicted_a, predicted_b, count(*) as samples from changed group by all),

counted as (
    select distinct gold, predicted_a, predicted_b
    from moves('cells', $sets)
    semi join scores using (language)
    where kind = $kind and language = coalesce($language, language)
)

select
    sample_id,
    changed.gold,
    class_name(changed.gold) as gold_name,
    changed.predicted_a,
    changed.predicted_b
from changed
left join counted
    on counted.gold = changed.gold
    and counted.predicted_a is not distinct from changed.predicted_a
    and counted.predicted_b is not distinct from changed.predicted_b
where case
    when $language is null and $kind in ('fixed', 'broken')
        then is_scored and correct_a <> correct_b and correct_b = ($kind = 'fixed')
    else counted.gold is not null
end
order by sample_id;
