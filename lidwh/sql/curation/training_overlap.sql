-- Rows whose text is in a training set, under any label.
select row_id, 'in_training_set' as reason, min(seen.source) as detail
from (select row_id, text_key(text) as key from kept)
join (select source, text_key(text) as key from training) as seen using (key)
group by row_id;
