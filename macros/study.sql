{# The better arm in a row of `effects`, or 'neither' if the 95% interval includes no effect. #}
{% macro get_favoured_arm(effects, study) -%}
    case
        when not coalesce({{ effects }}.p_value < 0.05, false) then 'neither'
        when {{ study }}.direction * ({{ effects }}.treated_mean - {{ effects }}.comparator_mean) > 0 then 'treated'
        else 'comparator'
    end
{%- endmacro %}
