-- For each class, how many texts have a verdict, and the other languages that readers named most.
-- uses: verdicts
select language, texts, named
from (select language, count(distinct (checksum, bytes)) as texts from verdicts group by language)
left join (
    select language, list(true_language order by times desc, true_language)[:3] as named
    from (
        select language, true_language, count(*) as times
        from verdicts
        where not is_right and true_language is not null
        group by all
    )
    group by language
) using (language);
