-- What each article says that can tell one trial from another, as lists of distinct values.
{% set people -%}
    (?:patients|participants|subjects|adults|children|women|men|infants|individuals|volunteers|pts)
{%- endset %}
{% set month %}(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?,?{% endset %}
{% set unit -%}
    (?:mg|[µμu]g|iu|ml|g\b|week|month|day|year|cent[er]|site|hospital|countr)
{%- endset %}
{% set secondary -%}
    post.?hoc|secondary.analys|sub-?(study|group|analys)|exploratory.analys|ancillary|extension|
    follow-up.(study|of)|pre-?specified|(insights|results|data|findings).from
{%- endset %}

{% set review -%}
    \b(this|present|current)\s(\w+\s)?
    (review|overview|editorial|commentary|perspective|chapter|session|lecture|talk)\b|
    \b(we|article|paper)\s(\w+\s)?(review|summari[sz]e|outline|discuss)s?\b
{%- endset %}
{% set own_results %}\bp ?[<=>] ?0?\.\d|\b(methods?|results?) ?:|95% ?ci{% endset %}
{% set review_title %}^(the )?role of|\b(update|overview|review|advances|perspective)\b{% endset %}

with sources as (
    select
        articles.* exclude (title, abstract),  -- noqa: RF02
        texts.abstract,
        lower(texts.title) as title,
        lower(texts.text) as text
    from {{ ref('int_linkage__texts') }} as texts
    inner join {{ ref('int_linkage__articles') }} as articles on texts.article = articles.article
)

select
    article,
    topic,
    year,
    if(journal is null, null, hash(lower(journal))) as journal_key,
    list_distinct(
        regexp_extract_all(text, '\b(\d{2,6}) (?:[a-z-]+ ){0,2}{{ people }}\b', 1)
        || regexp_extract_all(text, '\bn ?= ?(\d{2,6})\b', 1)
    ) as sizes,
    list_distinct(regexp_extract_all(text, '\b\d+(?:\.\d+)?')) as numbers,
    list_distinct([
        left(token, 3) || ' ' || right(token, 4)
        for token in regexp_extract_all(text, '\b{{ month }} (?:\d\d?[a-z]*,? )?(?:19|20)\d\d')
    ]) as dates,
    list_distinct([
        translate(token, 'µμ -', 'uu')
        for token in regexp_extract_all(text, '\b\d+(?:\.\d+)?[ -]?{{ unit }}')
    ]) as doses,
    list_distinct(regexp_extract_all(text, '{{ evimart.get_drug_pattern() }}')) as drugs,
    list_distinct(regexp_extract_all(title, '{{ evimart.get_drug_pattern() }}')) as title_drugs,
    list_distinct([
        token[3:] for token in regexp_extract_all(abstract, '[a-z,] [A-Z][a-z]{3,}')
    ]) as places,
    coalesce(list_bit_or([
        1 << (list_position(['iv', 'i', 'ii', 'iii', '4', '1', '2', '3'], token[7:]) % 4)
        for token in regexp_extract_all(text, 'phase[ -](?:iv|i{1,3}|[1-4])')
    ]), 0) as phase_bits,
    -- MeSH and keywords are one list, since RIS files don't tell them apart.
    [trim(lower(split_part(subject, '/', 1)), '* ') for subject in mesh || keywords] as subjects,
    [lower(address) for address in emails] as emails,
    -- A grant's serial number, since what surrounds it varies, or else all of it.
    list_distinct([
        coalesce(
            nullif(translate(regexp_extract(id, '([A-Z]{1,2}[ -]?)?\d{5,}'), ' -', ''), ''),
            regexp_replace(id, '\W', '', 'g')
        )
        for id in [upper(id) for id in grants] if regexp_matches(id, '(\d\D*){4}')
    ]) as grants,
    regexp_replace(
        lower(strip_accents(array_to_string(affiliations, '; '))),
        '(electronic address: )?\S+@\S+', '', 'g'
    ) as affiliations,
    abstract is not null as has_abstract,
    kind = 'registry_entry' as is_registration,
    if(title = '', null, hash(regexp_replace(title, '[^\pL\pN]+', '', 'g'))) as title_key,
    regexp_matches(text, '\b(mice|mouse|murine|rats?|in vitro|cell lines?|zebrafish|drosophila)\b')
    and not regexp_matches(text, '\b({{ people }}|patient|random|placebo|trial|clinical stud)')
        as is_laboratory,
    regexp_matches(text, '{{ secondary.split() | join }}') as is_secondary,
    regexp_matches(title, 'protocol|rationale|design (of|and)|study design|analysis plan')
    or regexp_matches(text, 'will be (random|recruit|enrol)') as is_protocol,
    regexp_matches(text, 'were (random|enrolled)|randomly (assigned|allocated)') as is_allocating,
    regexp_matches(title, 'randomi|double.blind|controlled|trial') as is_titled_trial,
    kind = 'conference_abstract' or regexp_matches(
        lower(coalesce(journal, '')), 'congress|meeting|conference|workshop|symposium'
    ) as is_from_meeting,
    kind = 'article' and not is_from_meeting as is_full_paper,
    (
        regexp_matches(text, '{{ review.split() | join }}')
        or lower(array_to_string(publication_types, ';')) like '%book%'
        or (has_abstract and len(sizes) = 0 and regexp_matches(title, '{{ review_title }}'))
    ) and not (
        is_allocating or is_protocol or is_registration
        or regexp_matches(title, 'trial\b|study\b') or regexp_matches(text, '{{ own_results }}')
        or lower(array_to_string(publication_types, ';')) like '%trial%'
    ) as is_narrative_review
from sources
