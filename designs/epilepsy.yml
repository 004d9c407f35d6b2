# Who responds better to newer anti-epileptic drugs (AEDs) than to older ones?
# Day 0 is the index date, and ranges of days include both ends. A rule set to 0 or [] is off.
name: Newer against older anti-epileptic drugs

# A fill is of a drug when its name holds the ingredient or one of `names` as a whole word, or
# when its code is one of the ids. The ids are from the OHDSI Phenotype Library.
treated:
  label: Newer AED
  drugs:
    felbamate: {names: [Felbatol], rxnorm: 24812, omop: 795661}
    gabapentin: {names: [Neurontin, Gralise, Horizant, Gabarone], rxnorm: 25480, omop: 797399}
    lacosamide: {names: [Vimpat, Motpoly], rxnorm: 623400, omop: 19087394}
    lamotrigine: {names: [Lamictal, Subvenite], rxnorm: 28439, omop: 705103}
    levetiracetam: {names: [Keppra, Elepsia, Roweepra, Spritam], rxnorm: 114477, omop: 711584}
    oxcarbazepine: {names: [Trileptal, Oxtellar], rxnorm: 32624, omop: 718122}
    pregabalin: {names: [Lyrica], rxnorm: 187832, omop: 734354}
    tiagabine: {names: [Gabitril], rxnorm: 31914, omop: 715458}
    topiramate: {names: [Topamax, Trokendi, Qudexy, Eprontia, Topiragen], rxnorm: 38404, omop: 742267}
    vigabatrin: {names: [Sabril, Vigadrone, Vigpoder, Vigafyde], rxnorm: 14851, omop: 19020002}
    zonisamide: {names: [Zonegran, Zonisade], rxnorm: 39998, omop: 744798}
comparator:
  label: Older AED
  drugs:
    carbamazepine: {names: [Tegretol, Carbatrol, Epitol, Equetro, Carnexiv], rxnorm: 2002, omop: 740275}
    phenobarbital: {names: [phenobarbitone, phenobarb, Luminal, Solfoton, Sezaby], rxnorm: 8134, omop: 734275}
    phenytoin: {names: [diphenylhydantoin, Dilantin, Phenytek, Epanutin], rxnorm: 8183, omop: 740910}
    primidone: {names: [Mysoline], rxnorm: 8691, omop: 751347}
    valproate: {names: [divalproex, valproic, Depakote, Depakene, Depacon, Stavzor, Epilim], rxnorm: 40254, omop: 745466}
# These are part of a regimen, but never the index drug.
other_drugs:
  barbexaclone: {rxnorm: 46795, omop: 19112534}
  beclamide: {rxnorm: 18846, omop: 19018520}
  brivaracetam: {names: [Briviact], rxnorm: 1739745, omop: 35604901}
  cannabidiol: {names: [Epidiolex], rxnorm: 2045371, omop: 1510417}
  cenobamate: {names: [Xcopri], rxnorm: 2265690, omop: 37497998}
  clobazam: {names: [Onfi, Sympazan, Frisium]}
  clonazepam: {names: [Klonopin, Rivotril], rxnorm: 2598, omop: 798874}
  eslicarbazepine: {names: [Aptiom, Zebinix], rxnorm: 1482502, omop: 44507780}
  ethosuximide: {names: [Zarontin], rxnorm: 4135, omop: 750119}
  ethotoin: {names: [Peganone], rxnorm: 4136, omop: 750146}
  ezogabine: {names: [retigabine, Potiga], rxnorm: 1112990, omop: 40239995}
  fenfluramine: {names: [Fintepla], rxnorm: 4328, omop: 753860}
  fosphenytoin: {names: [Cerebyx], rxnorm: 72236, omop: 713192}
  ganaxolone: {names: [Ztalmy]}
  mephenytoin: {names: [Mesantoin], rxnorm: 6757, omop: 702661}
  mephobarbital: {names: [methylphenobarbital, Mebaral], rxnorm: 6758, omop: 702685}
  metharbital: {rxnorm: 6825, omop: 19004254}
  methsuximide: {names: [mesuximide, Celontin], rxnorm: 47858, omop: 759401}
  paramethadione: {rxnorm: 32894, omop: 19021932}
  perampanel: {names: [Fycompa], rxnorm: 1356552, omop: 42904177}
  phenacemide: {rxnorm: 33253, omop: 19023286}
  phensuximide: {rxnorm: 33309, omop: 19023842}
  progabide: {rxnorm: 34568, omop: 19095776}
  rufinamide: {names: [Banzel, Inovelon], rxnorm: 69036, omop: 19006586}
  stiripentol: {names: [Diacomit], rxnorm: 2054968, omop: 35200286}
  sulthiame: {names: [sultiame], rxnorm: 10240, omop: 19000921}
  trimethadione: {names: [Tridione], rxnorm: 10827, omop: 19005629}
  valpromide: {names: [dipropylacetamide], rxnorm: 23420, omop: [19054995, 36878958]}
# A product with one of these words in its name is not a study drug.
ignore_names: [phentermine, Qsymia, belladonna, hyoscyamine, ergotamine]
# drug_map: ndc.csv  # columns `code` and `drug`, for claims that hold NDCs

eras:
  gap_days: 30  # the longest gap in supply that does not end an era
  default_supply_days: 30  # stands in for a supply that is missing, 0 or too long
  max_supply_days: 365

# These are the paper's rules. Several read data after day 0, which the attrition marks, and several
# differ from the defaults. For a study of your own, start from the sglt2 design.
patients:
  look_ahead: true  # diagnoses, pharmacies and nonspecific drugs count at any time
  diagnoses:  # any one is enough; codes match as prefixes
    - {label: epilepsy, icd9: 345, icd10: G40, omop: 380378}
    - {label: convulsions, icd9: 780.39, icd10: R56.9, omop: 377091, days: 2}
  min_age: 17  # in whole years...
  age_at: data_start  # ...when the patient's data begin, or on day_0
  pharmacy_stability: 0.8  # a study drug came from a pharmacy that reports in this share of months
  # These drugs have other uses. Alone, they count only from one of these specialties.
  nonspecific_drugs: [gabapentin, pregabalin]
  confirming_specialties: [neurolog, neurophysiolog, neurosurg, epilep]  # parts of a name
  nonconfirming_specialties: [chiropract, physical therap, occupational therap]

index:
  washout_days: 365  # no fill in these days before day 0...
  washout_of: index_drug  # ...of the index_drug, of both arms, or of all study_drugs
  excluded_specialties: [pain, surg]  # of the index drug's prescriber
  days_before: 365  # of data, on each side of day 0
  days_after: 365
  lookback_coverage: any  # either benefit will do, or both
  unchanged_days: 30  # the regimen stays as it is through this day
  treated_share: 0.5  # on some study drug for this share...
  treated_days: 365  # ...of these days after day 0

eligibility:
  months_before: 12
  months_after: 12
  share: 0.8  # of the months on each side
  pharmacy_months_before: 3
  pharmacy_every_months: 3  # pharmacy eligibility in every quarter

outcome:
  kind: regimen_change  # or diagnosis, hospitalization
  label: No change of regimen within a year  # success, in words
  horizon: 365

variables:
  baseline_days: 365  # days -365...
  include_day_0: false  # ...to -1
  recent_days: 30  # the "previous month"
  # change_type (first, add-on or switch) alone reads refills from day 0 on.
  families: [age, sex, change_type, study_drugs, payer, state, zip, specialty, index_year]
  lists:  # a built-in list's name, or the path of your own table
    - {file: epilepsy_state, family: Epileptic state, recent: true}
    - {file: epilepsy_diagnoses, family: Epilepsy codes}
    - {file: epilepsy_procedures, family: Epilepsy procedures}
    - {file: charlson, family: Charlson comorbidities, score: Charlson index}
    - {file: elixhauser, family: Elixhauser comorbidities, score: Elixhauser count}
    - {file: epilepsy_comorbidities, family: Epilepsy comorbidities, score: Epilepsy comorbidity index}
    - {file: diagnosis_groups, family: Diagnosis groups}
    - {file: activity, family: Activity}
    - {file: hospital, family: Hospital encounters, recent: true}
    - {file: other_drugs, family: Other drugs}
