# Fit one of grf's forests, and print the CPU seconds of the fit and prediction.
# Usage: Rscript grf.R DIRECTORY TREE_COUNT [HORIZON]
# DIRECTORY holds training.csv and test.csv, and receives effects.csv.
suppressPackageStartupMessages(library(grf))
arguments <- commandArgs(trailingOnly = TRUE)
training <- read.csv(file.path(arguments[1], "training.csv"))
test <- as.matrix(read.csv(file.path(arguments[1], "test.csv")))
x <- as.matrix(training[colnames(test)])
tree_count <- as.integer(arguments[2])

elapsed <- system.time({
  forest <- if (length(arguments) > 2) {
    causal_survival_forest(
      x, training[["time"]], training[["treated"]], training[["is_event"]],
      target = "survival.probability", horizon = as.numeric(arguments[3]),
      num.trees = tree_count, num.threads = 1, seed = 1
    )
  } else {
    # An absent column is NULL, for which grf fits a nuisance forest of its own.
    causal_forest(
      x, training[["outcome"]], training[["treated"]],
      Y.hat = training[["expected_outcome"]], W.hat = training[["propensity"]],
      num.trees = tree_count, num.threads = 1, seed = 1
    )
  }
  effects <- predict(forest, test, num.threads = 1)$predictions
})
write.csv(data.frame(effect = effects), file.path(arguments[1], "effects.csv"), row.names = FALSE)
cat(elapsed[["user.self"]] + elapsed[["sys.self"]])
