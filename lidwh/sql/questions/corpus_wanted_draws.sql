-- The drawn documents that are to be read again: the $only 'unread', 'noes' or 'disputed' ones.
-- Noes are those that one reader alone has not called right. One row per document and class.
-- uses: internal.stored_draws, label_verdicts()
with draws as materialized (from internal.stored_draws where run_id = $run_id)

select draws.*
from draws
left join label_verdicts('draws') using (run_id, language, id, checksum)
where case $only
    when 'unread' then readers is null
    when 'noes' then readers = 1 and is_right is not true
    else readers > 1 and is_right is null
end
qualify row_number() over (partition by language, checksum, bytes order by drawn_at, turn) = 1
order by language, drawn_at, turn;
