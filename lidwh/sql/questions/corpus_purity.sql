-- The purity of `sizes` and `judged`, by the audits of the policy $audited, and by the samples of
-- whole classes, but for the classes $chosen, whose thresholds those samples chose.
-- uses: internal.plans, named_purity()
with usable as materialized (
    from internal.plans
    where if(kind = 'audit', audited = $audited, not list_contains($chosen::varchar[], language))
)

from named_purity('sizes', 'judged', 'usable');
