-- The classes of each run's labels, and any others that have been sampled.
-- One row per (run_id, language, raw_label). With `written`, only texts in those scripts belong.
-- uses: internal.corpus_labels, internal.plans, class_language()
create or replace view internal.corpus_classes as
select run_id, class_name as language, raw_label, null::varchar[] as written
from internal.corpus_labels
where class_name is not null
union
select plans.run_id, plans.language, raw_label, case when script is not null then written end
from internal.plans as plans
join internal.corpus_labels as own
    on own.run_id = plans.run_id and own.language = class_language(plans.language)
anti join internal.corpus_labels as known
    on known.run_id = plans.run_id and known.class_name = plans.language
where plans.labels is null or list_contains(plans.labels, raw_label);
