{# For `any`, `pharmacy` and `medical` claims, how many patients have their first or last on each day. #}
{% macro count_patients_by_claim_day(aggregate, column) %}
    {% set day = aggregate ~ '(' ~ column ~ ')' %}
    select benefit, day, count(*) as patient_count
    from (
        select
            benefit,
            case benefit when 'pharmacy' then pharmacy_day when 'medical' then medical_day else any_day end as day
        from (
            select
                {{ day }} as any_day,
                {{ day }} filter (where kind = 'fill') as pharmacy_day,
                {{ day }} filter (where kind in ('diagnosis', 'procedure', 'stay', 'visit')) as medical_day
            from {{ ref('int_claims__activity') }}
            where is_known and {{ column }} is not null
            group by patient_id
        ) as patients
        cross join (values ('any'), ('pharmacy'), ('medical')) as benefits (benefit)
    ) as patient_days
    where day is not null
    group by benefit, day
{% endmacro %}
