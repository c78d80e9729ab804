-- Equal texts with different gold labels, on which no model can be always right.
-- One row per (dataset, text).
create or replace view label_conflicts as
select dataset, list(distinct gold order by gold) as languages, count(*) as samples, min(text) as text
from samples
where gold is not null and text is not null
group by dataset, nfc_normalize(text)
having count(distinct gold) > 1;
