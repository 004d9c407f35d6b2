# With no vars, `dbt run` builds both jobs on the simulated demo. docs/commands.md lists the vars.
name: evimart
profile: evimart
require-dbt-version: ">=1.12.0"

test-paths: [tests/dbt]

flags:
  send_anonymous_usage_stats: false
  log_level_file: none # a database error can quote a patient's row

on-run-start: "{{ evimart.protect_real_results() }}{{ evimart.refresh_request() }}"
on-run-end: "{{ evimart.publish_results(results) }}"

# has_var, because var() would run a user's path as Jinja.
models:
  evimart:
    +materialized: table
    claims:
      +enabled: &has_claims "{{ (var('cohort', 'build') != 'none' and (var.has_var('study') or not var.has_var('search'))) | as_bool }}"
      +schema: claims
      staging: { +materialized: ephemeral }
    responders:
      +enabled: "{{ (var.has_var('study') or not var.has_var('search')) | as_bool }}"
      +schema: responders_work
      marts:
        +schema: responders
        +materialized: view
        +contract: { enforced: true }
        claims:
          +enabled: *has_claims
    trials:
      +enabled: "{{ (var.has_var('search') or not var.has_var('study')) | as_bool }}"
      +schema: trials_work
      marts:
        +schema: trials
        +materialized: view
        +contract: { enforced: true }
