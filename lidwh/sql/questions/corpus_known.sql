-- For each language, a number that its drawn or judged documents do not exceed.
-- uses: internal.stored_draws, verdicts, class_language()
select class_language(language) as language, count(*) as documents
from (
    select language from internal.stored_draws
    union all
    select language from verdicts anti join internal.stored_draws using (language, checksum)
)
group by all;
