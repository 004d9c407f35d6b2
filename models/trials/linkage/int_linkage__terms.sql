-- One row per article, and one column a field of `terms.FIELDS`: its terms, as hashes that differ
-- from search to search. Keys are the most discriminating of them: those of the title, trial names,
-- sample sizes, first and last authors.
{% set phrases = '[hash(pair[1], pair[2]) for pair in list_zip(LIST, LIST[2:], true)]' %}
{% set whole_and_stem = "flatten([[replace(n, '-', ''), split_part(n, '-', 1)] for n in LIST])" %}
{% set fields = {
    'word': ('extracts.text_words', 'extracts.title_words'),
    'phrase': (
        phrases.replace('LIST', 'extracts.text_words'), phrases.replace('LIST', 'extracts.title_words')
    ),
    'acronym': (
        whole_and_stem.replace('LIST', 'names.acronyms'),
        whole_and_stem.replace('LIST', 'names.names')
    ),
    'number': ('extracts.numbers', 'extracts.sizes'),
    'date': ('extracts.dates', '[]'),
    'dose': ('extracts.doses', '[]'),
    'drug': ('extracts.drugs', 'extracts.title_drugs'),
    'agent': ('extracts.text_agents', 'extracts.title_agents'),
    'place': ('extracts.places', '[]'),
    'subject': ('extracts.subjects', '[]'),
    'affiliation': ("regexp_extract_all(extracts.affiliations, '[a-z]{3,}')", '[]'),
    'surname': ("[left(split_part(p, ' ', 1), 6) for p in people.persons]", '[]'),
    'person': ('people.persons', 'people.leaders'),
} %}

with people as (
    select
        article,
        list_sort(list(person)) as persons,
        list_sort(list(person) filter (is_first or is_last)) as leaders
    from {{ ref('int_linkage__authors') }}
    group by article
)

select
    {% for field, (terms, keys) in fields.items() %}
        {
            'terms': [hash(extracts.topic, term) for term in {{ terms }}],  -- noqa: RF02
            'keys': [hash(extracts.topic, term) for term in {{ keys }}]  -- noqa: RF02
        } as {{ field }},
    {% endfor %}
    extracts.article
from {{ ref('int_linkage__extracts') }} as extracts
inner join {{ ref('int_linkage__names') }} as names on extracts.article = names.article
left join people on extracts.article = people.article
