-- What scoring needs of one dataset's texts, for a bundle that has none. One row per sample.
-- A group's id is a hash of its text or name, so its place among the groups stands in for it. That
-- keeps the two things that resampling goes by: their order, and each one's lot in a thousand.
-- uses: internal.sample_facts, internal.sample_groups
select
    written_script,
    dense_rank() over (order by group_id) * 1000 + group_id % 1000 as group_id,
    chooses,
    case when lot < 1000 then lot else dense_rank() over (order by group_id) * 1000 end as lot
from internal.sample_facts
join internal.sample_groups using (dataset_id, sample_id)
order by sample_id;
