{# Regular expressions for the names of drugs in lower-case text, by their endings. #}
{% macro get_drug_pattern() %}
    {% set drug -%}
        \b[a-z]{3,}(?:mab|nib|cept|pine|done|dol|zole|pride|azine|xetine|pam|pril|sartan|olol|
        statin|flozin|tide|gliptin|parin|xaban|grel|grelor|vir|mycin|micin|cillin|oxacin|cycline|
        platin|taxel|rubicin|sone|olone|caine|quine|amine|caftor|formin|trexate|limus|parib|ciclib|
        fenac|profen|coxib|fentanil|thixol)\b
    {%- endset %}
    {{ return(drug.split() | join) }}
{% endmacro %}

{# An agent is a drug by a broader pattern, or a code name such as `cx516`. #}
{% macro get_agent_pattern() %}
    {% set others -%}
        \b[a-z]{4,}(?:ine|ide|ixene|pram|zolam|idime|oxime|[ae][xn]one|penem|onam|ndole|oate|afil|
        guat|terol|erone|actone|fibrate|lukast|setron|triptan|dronate|tecan|stat|kinra|relin|ofol|
        tanyl|ntin|alin|pezil|etam|ium|orin|stin)\b|\b[a-z]{2,4}-?\d{3,6}\b
    {%- endset %}
    {{ return(evimart.get_drug_pattern() ~ '|' ~ others.split() | join) }}
{% endmacro %}

{# The common words that the broader pattern matches. #}
{% macro get_non_agent_pattern() %}
    {% set words -%}
        ^(.*(base|guide|time|dec|discip|on|out|mid|pipe)line|determine|examine|medicine|routine|
        vaccine|machine|c.*okine|endocrine|combine|.*uterine|.*wide|.*[sc]ide|.*vide|.*osium|
        .*ortium|.*brium|delirium|medium|.*cardium|.*thelium|.*terium)$
    {%- endset %}
    {{ return(words.split() | join) }}
{% endmacro %}

{# Broad groups of conditions. Reports of one trial seldom have titles from two of them. #}
{% macro get_condition_patterns() %}
    {{ return({
        'COVID-19': 'covid|sars-cov|coronavirus',
        'neurodegenerative disease': 'alzheimer|dementia|cognitive impairment|parkinson',
        'psychosis': 'schizo|psychos[ie]s|psychotic',
        'mood disorder': 'bipolar|mania\\b|major depress',
        'epilepsy': 'epilep|seizure',
        'multiple sclerosis': 'multiple sclerosis',
        'motor neurone disease': 'amyotrophic',
        'migraine': 'migraine',
        'cancer': 'cancer|carcinoma|tumou?r|oncolog|lymphoma|leuka?emia|myeloma|melanoma',
        'rheumatoid arthritis': 'rheumatoid',
        'spondyloarthritis': 'spondyl',
        'psoriasis': 'psoria',
        'lupus': 'lupus',
        'osteoarthritis': 'osteoarthritis',
        'inflammatory bowel disease': 'crohn|colitis|inflammatory bowel',
        'dermatitis': 'dermatitis|eczema',
        'asthma': 'asthma',
        'COPD': 'copd|obstructive pulmonary',
        'cystic fibrosis': 'cystic fibrosis',
        'heart disease': 'heart failure|myocardial infarct|coronary|atrial fibrill',
        'fatty liver disease': 'fatty liver|steatohep|nafld',
        'viral hepatitis': 'hepatitis [a-e]\\b',
        'HIV': 'hiv\\b',
        'malaria': 'malaria',
        'tuberculosis': 'tuberculosis',
        'eye disease': 'glaucoma|macular',
        'kidney disease': 'kidney disease|glomerul|dialysis',
    }) }}
{% endmacro %}

{# The features of int_linkage__pair_features that are null unless both articles have authors. #}
{% macro get_author_features() %}
    {{ return({
        'shared_authors': 'sqrt(coalesce(authors.shared_authors, 0))',
        'author_evidence': 'sqrt(coalesce(authors.evidence, 0))',
        'shared_long_names': 'sqrt(coalesce(authors.shared_long_names, 0))',
        'shared_first_authors': 'sqrt(coalesce(authors.shared_first_authors, 0))',
        'colleagues': 'coalesce(colleagues.colleagues, 0)',
        'any_author': '(authors.evidence is not null)::int',
        'context_smaller_team': 'least(a.team, b.team)',
        'context_larger_team': 'greatest(a.team, b.team)',
        'context_fewer_authors': 'ln(least(a.people, b.people, 30))',
        'context_more_authors': 'ln(least(greatest(a.people, b.people), 30))',
        'context_unshared_authors':
            'sqrt(greatest(least(a.people, b.people, 30) '
            ~ '- coalesce(authors.shared_authors, 0), 0))',
    }) }}
{% endmacro %}
