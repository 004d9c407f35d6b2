{% set dated_codes = [] %}
{% for number in range(1, 26) %}
    {% set date = 'cast(coalesce(procedure_date_' ~ number ~ ', claim_start_date) as string)' %}
    {% do dated_codes.append('procedure_code_' ~ number ~ " || '@' || " ~ date) %}
{% endfor %}
{% set all_codes = 'procedure_code_' ~ range(1, 26) | join(', procedure_code_') %}
with icd_procedures as (
    select
        person_id,
        setting,
        {{ explode_words("concat_ws(' ', " ~ dated_codes | join(', ') ~ ')') }} as dated_code
    from ({{ select_tuva_lines() }}) as medical_lines
    where coalesce({{ all_codes }}) is not null
)

select
    {{ list_claim_columns(
        'procedure', 'person_id', 'coalesce(claim_line_start_date, claim_start_date)',
        code='hcpcs_code', setting='setting'
    ) }}
from ({{ select_tuva_lines() }}) as medical_lines
where hcpcs_code is not null

union all

select
    {{ list_claim_columns(
        'procedure', 'person_id', "try_cast(split_part(dated_code, '@', 2) as date)",
        code="split_part(dated_code, '@', 1)", setting='setting'
    ) }}
from icd_procedures
