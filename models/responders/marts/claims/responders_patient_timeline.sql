select
    cohort.patient_id,
    events.kind,
    events.drug,
    events.arm,
    cohort.index_date + events.start_day as start_date,
    cohort.index_date + events.end_day as end_date,
    events.start_day,
    events.end_day,
    events.detail
from {{ ref('int_cohort__timeline') }} as events
inner join {{ ref('int_cohort__members') }} as cohort on events.member_index = cohort.member_index
