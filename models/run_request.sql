{{ config(schema='evimart') }}

{{ select_request() }}
