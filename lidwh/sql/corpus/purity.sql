-- How much of each class is truly that class. One row per (corpus, model, language).
-- uses: internal.corpus_classes, class_documents(), judged_documents(), slice_sizes()
-- uses: internal.plans, named_purity()
create or replace view purity as
with classes as materialized (from internal.corpus_classes),

whole as not materialized (select *, null::varchar as slice from class_documents('classes')),

judged as materialized (from judged_documents('whole')),

sizes as materialized (from slice_sizes('whole', 'judged')),

of_classes as materialized (from internal.plans where kind <> 'audit')

select * exclude (slice) from named_purity('sizes', 'judged', 'of_classes');
