"""Running the claims models on Spark. Only `cluster` may be imported without the `spark` extra."""
