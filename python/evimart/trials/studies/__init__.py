"""From pair probabilities to a register of studies, for a dbt run and for live regrouping."""
