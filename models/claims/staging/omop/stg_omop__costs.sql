with events as (
    {% for domain, table, date in [
        ('drug', 'drug_exposure', 'drug_exposure_start_date'),
        ('visit', 'visit_occurrence', 'visit_start_date'),
        ('procedure', 'procedure_occurrence', 'procedure_date'),
        ('measurement', 'measurement', 'measurement_date'),
        ('observation', 'observation', 'observation_date'),
        ('device', 'device_exposure', 'device_exposure_start_date')
    ] %}
        select
            '{{ domain }}' as domain,
            {{ table }}_id as event_id,
            person_id,
            {{ date }} as event_date
        from {{ source('evimart_omop', table) }}
        {{ 'union all' if not loop.last }}
    {% endfor %}
)

select
    events.person_id as patient_id,
    events.event_date as cost_date,
    events.domain = 'drug' as is_pharmacy,
    costs.total_paid as amount
from {{ source('evimart_omop', 'cost') }} as costs
inner join events
    on lower(costs.cost_domain_id) = events.domain and costs.cost_event_id = events.event_id
