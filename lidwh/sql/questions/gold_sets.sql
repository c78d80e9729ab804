-- Whether any gold label is a set.
-- uses: internal.gold_classes
select count(*) > 0 as has_sets from internal.gold_classes where contains(gold, ',');
