-- Rows whose letters are mostly of another script than their label's.
select row_id, 'script_mismatch' as reason, 'written in ' || written_script as detail
from scripted_rows
anti join drops using (row_id)
where gold <> 'zxx' and not fits_script(written_script, script);
