-- One row per (dataset, language, script). language is null for unlabelled rows.
-- A row with a set of labels counts for each.
-- too_few: the language has under 30 rows in all its scripts together,
-- so that one error moves its recall by more than three points.
-- uses: samples, language_names
create or replace view dataset_languages as
with counted as (
    select dataset, language, script, count(*) as samples, avg(n_chars) as mean_chars
    from (
        select *, unnest(coalesce(string_split(gold, ','), [null])) as language
        from (select dataset, gold, script, n_chars from samples)
    )
    group by dataset, language, script
)

select
    dataset,
    language,
    name,
    script,
    samples,
    mean_chars,
    coalesce(language <> 'zxx', false)
    and sum(samples) over (partition by dataset, language) < 30 as too_few
from counted
left join language_names using (language)
order by dataset, sum(samples) over (partition by dataset, language) desc, language,
    samples desc, script;
