-- The class that each of `texts` most resembles, when it is left out. One row per distinct text.
-- This is naive Bayes on the words that a text has, or its pairs of characters in scripts that
-- have no spaces. Each class is smoothed toward the whole corpus, so a small one is not punished.
with words as (
    select number, class, unnest(regexp_extract_all(lower(text), '[\p{L}\p{M}]+')) as word
    from texts
),

pieces as (
    select
        number,
        class,
        unnest(
            case
                when regexp_matches(word,
                    '[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}\p{Yi}'
                    '\p{Javanese}\p{Balinese}\p{Tai_Tham}\p{Tai_Le}\p{New_Tai_Lue}\p{Tai_Viet}]')
                    then list_transform(
                        range(1, greatest(length(word), 2)), lambda x: hash(word[x:x + 1]))
                else [hash(word)]
            end
        ) as feature
    from words
),

-- A word that only one text has tells nothing once that text is left out.
features as materialized (
    select *, count(*) over (partition by feature) as texts
    from (select distinct * from pieces)
    qualify texts > 1
),

weights as materialized (
    select
        feature,
        class,
        $smoothing * (any_value(texts) - 1) / any_value(total) as prior,
        ln(1 + count(*) / prior)::float as for_others,
        ln(1 + (count(*) - 1) / prior)::float as for_its_own
    from features, (select count(*) as total from features)
    group by feature, class
),

scores as (
    select
        number,
        features.class as own_class,
        weights.class,
        sum(if(weights.class = features.class, for_its_own, for_others)) as evidence
    from features
    join weights using (feature)
    group by all
)

select
    number,
    arg_max(class, (
        evidence - length * ln(1 + (size - if(class = own_class, length, 0)) / $smoothing),
        class = own_class,
        class
    )) as class
from scores
join (select number, count(*) as length from features group by all) using (number)
join (select class, count(*) as size from features group by all) using (class)
group by number;
