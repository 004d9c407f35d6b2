models:
  - name: responders_histograms
    config: { alias: histograms }
    description: >-
      Overlap of the arms, and the spread of the weights. One row per quantity, arm and bin.
    data_tests:
      - unique:
          arguments: { column_name: "row(quantity, treated, bin_low)" }
          name: unique_responders_histograms
    columns:
      - name: quantity
        data_type: varchar
        description: >-
          propensity, preference (the propensity as if the arms were of equal size) or weight.
      - name: treated
        data_type: integer
        description: 1 for the treated arm, 0 for the comparator.
      - name: arm
        data_type: varchar
        description: The arm in words.
      - name: bin_low
        data_type: double
        description: The bin's lower edge. Weights have bins that are even on the log scale.
      - name: bin_high
        data_type: double
        description: The bin's upper edge.
      - name: patients
        data_type: bigint
        description: Patients in the bin.
      - name: share
        data_type: double
        description: Their share of the arm.
