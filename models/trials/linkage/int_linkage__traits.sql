-- What a title says of its trial and of the report. One team's trials differ in their traits and
-- treatments, while one trial's reports differ in the aspect that they take up.

-- A title seldom leaves out a firm trait of its trial, and often a loose one. Each is one bit.
{% set traits = {
    'firm': [
        'adolescen|child|pa?ediatric|youth|infant|neonat',
        'elderly|older|geriatric|late.life',
        'healthy|volunteers',
        'intramuscular',
        'intravenous',
        'subcutan',
        'depot|long.acting|decanoate',
        'inhal|nebuli|aerosol',
        'topical|transdermal',
        'cross.?over',
        'dose.(?:rang|find|escal|respon)',
    ],
    'condition': evimart.get_condition_patterns().values() | list,
    'loose': [
        'first.(?:episode|onset|line)|early (?:psychos|phase|stage)|recent.onset|newly diagnosed',
        'naive|untreated',
        'resist[ae]nt|refractory|non.?respon|inadequate response|previously treated',
        'prodrom|high.risk|at.risk',
        'acute|exacerbat|agitat',
        'chronic|stable|maintenance|relapse|recurren',
        'advanced|metasta',
        'adjunct|augment|add.on|added|combin',
        'switch|withdraw|discontinu',
        'open.label|naturalistic',
        'pilot|feasib',
        'outpatient|community',
        'inpatient|hospitali[sz]ed',
        'placebo',
        'women|female|pregnan',
    ],
} %}
{% set aspects = {
    'is_analysis': '
        results|follow|outcome|findings|predict|correlat|relationship|associat|analys|influence|
        factors|determinant|moderator|mediator|characteristics|baseline|subgroup|cost|economic|
        quality.of.life|satisfaction|burden|adherence|complian',
    'is_measurement': '
        weight|prolactin|cognit|glucose|lipid|metabolic|biomarker|plasma|serum|imaging|genetic|
        polymorph|gender|sex\\b|pharmacokin|extrapyram|symptom|function',
    'is_efficacy': 'efficacy|safety|tolerab|in.the.treatment.of',
} %}
{% set agent = evimart.get_agent_pattern() %}

with lowered as (
    select
        article,
        lower(title) as title,
        lower(text) as text
    from {{ ref('int_linkage__texts') }}
),

extracted as materialized (
    select
        {% for column in ('title', 'text') %}
            [
                left(replace(token, '-', ''), 6)  -- spellings differ towards the end
                for token in list_distinct(regexp_extract_all({{ column }}, '{{ agent }}'))
                if not regexp_matches(token, '{{ evimart.get_non_agent_pattern() }}')
            ] as {{ column }}_agents,
        {% endfor %}
        article,
        title,
        -- One pass over a long text, and not one a trait.
        array_to_string(
            regexp_extract_all(text, '{{ traits.values() | sum(start=[]) | join("|") }}'), '; '
        ) as text
    from lowered
)

select
    {% for kind, patterns in traits.items() %}
        {% for column in ('title', 'text') %}
            {% for pattern in patterns %}
                {{ '+' if not loop.first }}
                {{ 2 ** loop.index0 }} * regexp_matches({{ column }}, '{{ pattern }}')::bigint
            {% endfor %}
                as {{ kind }}_in_{{ column }},
        {% endfor %}
    {% endfor %}
    {% for name, pattern in aspects.items() %}
        regexp_matches(title, '{{ pattern.split() | join }}') as {{ name }},
    {% endfor %}
    title_agents,
    text_agents,
    article
from extracted
