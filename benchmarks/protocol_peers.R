# The estimates of benchmarks/protocol_peers.py, from R's survival and MatchIt. Usage: DIRECTORY
suppressMessages({library(survival); library(MatchIt)})
directory <- commandArgs(trailingOnly = TRUE)[1]
rows <- read.csv(file.path(directory, "intervals.csv"))
patients <- read.csv(file.path(directory, "patients.csv"))
report <- function(name, value) cat(name, ",", format(value, digits = 15), "\n", sep = "")

for (ties in c("efron", "breslow")) {
  fit <- coxph(Surv(start, stop, cause == 1) ~ treated, rows, weights = weight, cluster = id,
               ties = ties, control = coxph.control(eps = 1e-11))
  report(paste(ties, "log hazard ratio"), coef(fit))
  report(paste(ties, "standard error"), sqrt(vcov(fit)))
}
fit <- survfit(Surv(start, stop, factor(cause, 0:2)) ~ treated, rows, weights = weight, id = id)
at_horizon <- summary(fit, times = 300)
report("risk difference", diff(at_horizon$pstate[, 2]))
report("risk difference standard error", sqrt(sum(at_horizon$std.err[, 2]^2)))
times_lost <- summary(fit, rmean = 300)$table[3:4, "rmean"]
report("rmst difference", -diff(times_lost))

fit <- survfit(Surv(time, cause == 1) ~ treated, patients)
table <- summary(fit, rmean = 300)$table
report("unweighted rmst difference", diff(table[, "rmean"]))
report("unweighted rmst standard error", sqrt(sum(table[, "se(rmean)"]^2)))

fit <- glm((cause == 1) ~ treated + offset(log(stop - start)), quasipoisson, rows, weights = weight,
           control = glm.control(epsilon = 1e-13))
report("rate difference", diff(exp(cumsum(coef(fit)))) * 365.25)

matches <- matchit(treated ~ logit, patients, distance = patients$logit, caliper = 0.2,
                   m.order = "closest")
report("matched patients", sum(matches$weights > 0))
report("sum of matched ids", sum(patients$id[matches$weights > 0]))
strata <- matchit(treated ~ logit, patients, distance = patients$logit, method = "subclass",
                  subclass = 10, estimand = "ATE")
report("stratified difference", coef(lm(time ~ treated, patients, weights = strata$weights))[2])
