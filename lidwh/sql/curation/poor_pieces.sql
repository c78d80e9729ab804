-- Pieces that are no sample of their language, such as a Latin name in a Russian text;
-- and the whole texts, if they are not among the editions.
with judged as (
    select
        row_id,
        case
            when edition = 'whole' then case when not $keep_whole then 'cut_into_pieces' end
            when weighted_letters < $min_letters then 'too_few_letters'
            when not fits_script(piece_script, written_script) then 'script_mismatch'
        end as reason
    from kept
)

select row_id, reason, null as detail
from judged
where reason is not null;
