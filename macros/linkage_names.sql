{# A word with at least two capitals, or a capital and a digit, and any hyphenated parts. #}
{% macro get_acronym_pattern() %}
    {{ return('\\b[a-z]{0,2}[A-Z][a-z]*[A-Z0-9][A-Za-z0-9]*(?:-[A-Z0-9][A-Za-z0-9]*)*') }}
{% endmacro %}

{# Normalise a list of names to one spelling, without section headings and statistical terms. #}
{% macro normalize_names(names) %}
    {% set stop_words -%}
        ^(BACKGROUNDS?|OBJECTIVES?|AIMS?|PURPOSE|INTRODUCTION|IMPORTANCE|METHODS?|METHODOLOGY|
        DESIGN|MATERIALS?|SETTINGS?|PATIENTS?|PARTICIPANTS|SUBJECTS|INTERVENTIONS?|MAIN|PRIMARY|
        SECONDARY|OUTCOMES?|MEASURES|MEASUREMENTS|RESULTS?|FINDINGS|DISCUSSION|CONCLUSIONS?|
        INTERPRETATION|RELEVANCE|FUNDING|TRIALS?|STUDY|CLINICAL|REGISTRATION|NUMBER|IDENTIFIER|
        ETHICS|DISSEMINATION|ANALYSIS|LEVEL|EVIDENCE|CONTEXT|RATIONALE|AND|OF|THE|OR|CI|SD|HR|RR|
        IQR|RCTS?|I+[AB]?|IV|US|UK|CLINICALTRIALS?|GOV|URL|NCT|ISRCTN|EUDRACT|COVID.*|SARS.*|
        .*-CONTROLLED|.*-BLIND|OPEN-LABEL|PHASE.*|RANDOMI.ED|CONTROLLED|PILOT|PRESENT|CURRENT|
        .*-(YEAR|MONTH|WEEK)|FOLLOW-UP|UMIN|NIH|REGISTRY|I+-\d|(.*-)?(TRIAL|STUDY)(-.*)?|
        [A-Z]+(THIS|CURRENT))$
    {%- endset %}
    {% set expression -%}
        list_distinct([
            name for name in [
                regexp_replace(
                    replace(replace(replace(
                        regexp_replace(upper(word), '^(\w\w|THE|III|FROM) (\pL{3})', '\2'),
                    ' ', '-'), '-III', '-3'), '-II', '-2'),
                    '-I$', '-1'
                )
                for word in list_distinct({{ names }})
            ]
            if not regexp_matches(name, '{{ stop_words.split() | join }}')
        ])
    {%- endset %}
    {{ return(expression) }}
{% endmacro %}
