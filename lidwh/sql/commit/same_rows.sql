-- Pairs $samples samples that have no texts with those of $donor, by their position.
insert into same_texts
select $donor, sample_id, sample_id from range($samples) as every (sample_id);
