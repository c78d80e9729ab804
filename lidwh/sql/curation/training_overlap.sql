-- Rows that have the letters of a text in a training set, under any label.
-- Either may have been stripped of a link or of markup that the other still has.
select row_id, 'in_training_set' as reason, min(seen.source) as detail
from (select row_id, unnest([key, unstripped_key]) as key from kept_letters)
join (select source, unnest([key, unstripped_key]) as key from training_letters) as seen using (key)
semi join kept using (row_id)
where key <> $no_letters
group by row_id;
