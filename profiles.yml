evimart:
  target: duckdb
  outputs:
    duckdb:
      type: duckdb
      # Models are built in a private database, which the first plugin keeps in <out>/.evimart.
      path: "{{ var('build', 'build.duckdb') }}"
      threads: 1
      config_options:
        autoinstall_known_extensions: false
      plugins:
        - module: evimart.runner.build_database
        - module: evimart.runner.plugin
    # For the claims models, in the session that `evimart responders --spark` starts and fills.
    spark:
      type: spark
      method: session
      host: unused
      schema: global_temp
      threads: 4
