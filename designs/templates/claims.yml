# Run with `evimart responders study.yml`. Paths are relative to this file.
claims: extract/  # a directory of CSV or Parquet tables, or a .duckdb file
layout: plain  # or omop, tuva
design: design.yml  # or a built-in design: epilepsy, celecoxib, sglt2

# drug_map: ndc.csv  # columns `code` and `drug`, for claims that hold NDCs
# specialty_map: npi.csv  # columns `npi` and `specialty`, for OMOP and Tuva
# data_start: 2015-01-01  # the dates that the claims span, if they are found wrongly
# data_end: 2022-12-31
# observation_end: data_end  # or last_claim, for an extract without coverage
# date_order: mdy  # or dmy, for dates such as 6/1/2008
# latest_year: 2024  # the last year that a date such as 01-JUN-08 can be in
