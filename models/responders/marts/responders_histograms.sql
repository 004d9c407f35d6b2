{% set bin_count = 40 %}

with cohort as (
    select
        patients.treated,
        weights.propensity,
        weights.preference,
        -- Weights span orders of magnitude, so their bins are even on the log scale.
        ln(greatest(weights.weight, avg(weights.weight) over () / 1000)) as weight
    from {{ ref('int_study__weights') }} as weights
    inner join {{ ref('int_study__patients') }} as patients
        on weights.patient_index = patients.patient_index
    where weights.population = 'all'
),

measurements as (
    select *
    from cohort
    unpivot (value for quantity in (propensity, preference, weight))
),

ranges as (
    select
        quantity,
        if(quantity = 'weight', min(value) - ln(1.01), 0) as low,
        if(quantity = 'weight', max(value) - min(value) + 2 * ln(1.01), 1)
        / {{ bin_count }} as width
    from measurements
    group by quantity
),

counts as (
    select
        measurements.quantity,
        measurements.treated,
        least(floor((measurements.value - ranges.low) / ranges.width), {{ bin_count - 1 }}) as bin,
        count(*) as patients
    from measurements
    inner join ranges on measurements.quantity = ranges.quantity
    group by all
),

bins as (
    select
        ranges.quantity,
        cast(arms.treated as integer) as treated,
        indices.bin,
        ranges.low + indices.bin * ranges.width as edge,
        if(ranges.quantity = 'weight', exp(edge), edge) as bin_low,
        if(ranges.quantity = 'weight', exp(edge + ranges.width), edge + ranges.width) as bin_high
    from ranges
    cross join range(2) as arms (treated)
    cross join range({{ bin_count }}) as indices (bin)
)

select
    bins.quantity,
    bins.treated,
    if(bins.treated = 1, study.treated_label, study.comparator_label) as arm,
    bins.bin_low,
    bins.bin_high,
    coalesce(counts.patients, 0) as patients,
    coalesce(counts.patients, 0)
    / sum(counts.patients) over (partition by bins.quantity, bins.treated) as share
from bins
left join counts
    on
        bins.quantity = counts.quantity
        and bins.treated = counts.treated
        and bins.bin = counts.bin
cross join {{ ref('int_study__description') }} as study
order by bins.quantity, bins.treated, bins.bin
