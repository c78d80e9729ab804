-- One run's confusion matrix. One row per (gold, predicted) that has any rows.
-- Classes outside the selected gold ones are put together as (other), and (none) is an abstention.
-- uses: language_scores(), confusions()
with classes as materialized (
    select language, is_supported
    from language_scores(
        $matching, $only_runs, $max_length, $scenario, $only_languages, $min_support, $other_rows,
        $classes, $sets
    )
    where is_gold
),

cells as (
    select
        case
            when gold = 'zxx' then gold
            when list_has_any(string_split(gold, ','), (select list(language) from classes))
                then gold
            else '(other)'
        end as gold,
        case
            when predicted is null then '(none)'
            when predicted in (select language from classes) then predicted
            else '(other)'
        end as predicted,
        samples
    from confusions(
        $matching, $only_runs, $max_length, $scenario, $only_languages, $min_support, $other_rows,
        $classes, $sets
    )
)

select
    gold,
    predicted,
    is_supported,
    sum(samples)::bigint as samples,
    -- Only some rows of the other languages are here, so they have no share.
    case when gold <> '(other)' then sum(samples) / sum(sum(samples)) over (partition by gold) end
        as row_share
from cells
left join classes on language = gold
group by gold, predicted, is_supported
order by starts_with(gold, '('), gold, predicted;
