-- How one run's scores for a $language are spread, in steps of 0.05.
-- uses: corpus_predictions
select floor(score * 20) / 20 as score, count(*) as documents
from corpus_predictions
where predicted = $language and score is not null
group by all
order by all;
