{# A date as it is, or null where it is a placeholder such as 1900-01-01. #}
{% macro nullify_placeholder_date(date) -%}
    case when {{ date }} between date '1900-01-02' and date '2999-01-01' then {{ date }} end
{%- endmacro %}

{% macro count_whole_years(birth_date, date) -%}
    (year({{ date }}) - year({{ birth_date }}) - case
        when month({{ date }}) * 100 + day({{ date }}) < month({{ birth_date }}) * 100 + day({{ birth_date }})
            then 1
        else 0
    end)
{%- endmacro %}

{# Whether an age is outside the bounds in the relation `rules`. An unknown age is, if it has any. #}
{% macro fails_age_rule(birth_date, day, rules) -%}
    {%- set age = count_whole_years(birth_date, from_day_number(day)) -%}
    (
        ({{ rules }}.min_age > 0 or {{ rules }}.max_age is not null)
        and coalesce({{ age }}, -1) not between {{ rules }}.min_age and coalesce({{ rules }}.max_age, 999)
    )
{%- endmacro %}

{# Lower-case letters with one space between words: `KEPPRA-XR 500MG` is `keppra xr mg`. #}
{% macro normalize_words(text) -%}
    trim({{ replace_all('lower(' ~ text ~ ')', '[^\\p{L}]+', ' ') }})
{%- endmacro %}

{% macro has_phrase(text, phrase) -%}
    (instr(' ' || {{ text }} || ' ', ' ' || {{ phrase }} || ' ') > 0)
{%- endmacro %}

{# Text as part of a variable's name. #}
{% macro slugify(text) -%}
    replace(trim({{ replace_all('lower(' ~ text ~ ')', '[^\\p{L}0-9]+', ' ') }}), ' ', '_')
{%- endmacro %}

{# A code of four or more digits without the .0 that it gains where pandas takes it for a number. #}
{% macro strip_float_suffix(code) -%}
    case when {{ matches_pattern(code, '^[0-9]{4,}[.]0+$') }} then split_part({{ code }}, '.', 1) else {{ code }} end
{%- endmacro %}

{# A code in upper case, without dots or hyphens. #}
{% macro normalize_code(code) %}{{ replace_all('upper(' ~ code ~ ')', '[^A-Z0-9]', '') }}{% endmacro %}

{# One spelling of a unit: `mL/min/{1.73_m2}` is `ml/min/173m2`. evimart.claims.units has its keys. #}
{% macro normalize_unit(unit) -%}
    nullif({{ replace_all("translate(lower(" ~ unit ~ "), 'µμ²', 'uu2')", '[^a-z0-9/%]', '') }}, '')
{%- endmacro %}

{# One spelling of a drug's code. An NDC gets its 11 digits, with or without hyphens or lost zeros. #}
{% macro normalize_drug_code(code) -%}
    case
        when {{ matches_pattern(code, '^[0-9]{4,5}-[0-9]{3,4}-[0-9]{1,2}$') }}
            then lpad(split_part({{ code }}, '-', 1), 5, '0')
                || lpad(split_part({{ code }}, '-', 2), 4, '0')
                || lpad(split_part({{ code }}, '-', 3), 2, '0')
        when {{ matches_pattern(code, '^[0-9]{1,10}$') }} then lpad({{ code }}, 11, '0')
        else upper({{ code }})
    end
{%- endmacro %}

{# Whether part / whole reaches a share, although 0.8 * 15 is a little over 12 as a double. #}
{% macro reaches_share(part, whole, share) -%}
    ({{ part }} >= {{ share }} * {{ whole }} - 1e-9)
{%- endmacro %}

{% macro has_family(family) -%}
    {{ family }} in (select chosen.family from {{ source('evimart', 'families') }} as chosen)
{%- endmacro %}

{# int_claims__codes, with whether each is of a study drug. #}
{% macro select_marked_codes() %}
    select
        *,
        code_key in (
            select study.code_key from {{ ref('int_claims__code_matches') }} as study
            where study.role = 'drug'
        ) as is_study_drug
    from {{ ref('int_claims__codes') }}
{% endmacro %}

{% macro format_day(day) %}cast({{ from_day_number(day) }} as string){% endmacro %}

{# The kinds of row on which some outcome's codes occur. #}
{% macro select_outcome_kinds() %}
    select distinct codes.source_kind as kind
    from {{ ref('int_claims__codes') }} as codes
    inner join {{ ref('int_claims__code_matches') }} as code_matches on codes.code_key = code_matches.code_key
    where code_matches.role = 'outcome'
{% endmacro %}

{# Whether the day number is one that stands for a whole month: its 1st, 15th or last day. #}
{% macro is_month_marker(day) -%}
    (day({{ from_day_number(day) }}) in (1, 15) or day({{ from_day_number(day ~ ' + 1') }}) = 1)
{%- endmacro %}
