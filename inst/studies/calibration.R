# How often 95% intervals cover, and its 5% tests reject a true null:
#   Rscript inst/studies/calibration.R
# With --default it reruns only the designs of the default fit. The others use `refine = FALSE`.
library(fogs)

#' The fit without its refinement
#'
#' @param ... Passed to `fogs_fit()`.
#' @return A fit.
one_pass <- function(...) fogs_fit(..., refine = FALSE)

#' Three channels with a mean and correlated noise, where two couplings are present
#'
#' @param alpha Numeric vector of orders.
#' @param diagonal Numeric vector, the diagonal of `A`.
#' @return A model.
chain <- function(alpha, diagonal = c(-0.3, -0.2, -0.15)) {
  coupling <- diag(diagonal)
  coupling[cbind(2:3, 1:2)] <- c(0.15, -0.1)
  folti(alpha, coupling, c(1, 2, 0.5), 0.3 + diag(0.7, 3), mean = c(10, 0, -5))
}

#' The share of a fit's intervals that hold the truth
#'
#' @param fit,model A fit and the truth.
#' @param ... Passed to `confint()`.
#' @return A named numeric vector.
coverage <- function(fit, model, ...) {
  ends <- confint(fit, ...)
  held <- ends[, 1] <= coef(model) & coef(model) <= ends[, 2]
  kind <- c(rep("cover alpha", 3), ifelse(diag(3) == 1, "cover diagonal of A", "cover rest of A"))
  c(tapply(held, kind, mean))
}

#' The share of absent couplings that a test finds
#'
#' @param fit,model A fit and the truth.
#' @param ... Passed to `fogs_test_coupling()`.
#' @return A named number.
false_couplings <- function(fit, model, ...) {
  tests <- fogs_test_coupling(fit, ...)
  pairs <- cbind(match(tests$to, paste0("x", 1:3)), match(tests$from, paste0("x", 1:3)))
  c("reject coupling" = mean(tests$p.value[model$A[pairs] == 0] < 0.05))
}

#' Everything that a well-specified fit claims
#'
#' @param model A model.
#' @param steps Whole number.
#' @param fitter Function from data to a fit.
#' @return A named numeric vector.
judge_fit <- function(model, steps, fitter = one_pass) {
  x <- folti_simulate(model, steps + 10, burn_in = 500)
  fit <- fitter(x[seq_len(steps + 1), ])
  forecast <- predict(fit, 10)
  held <- rowMeans(abs(utils::tail(x, 10) - forecast$pred) <= forecast$upper - forecast$pred)
  c(
    coverage(fit, model),
    "cover forecast 1" = held[[1]], "cover forecast 10" = held[[10]], false_couplings(fit, model),
    "reject whiteness" = fogs_test_whiteness(fit)$p.value < 0.05,
    "reject second lag" = anova(fit, update(fit, lags = 2))[2, "Pr(>Chisq)"] < 0.05
  )
}

# With 19 simulations, the least p-value is exactly 0.05.
designs <- list(
  "orders 0.1 to 0.5" = function(steps) judge_fit(chain(c(0.15, 0.3, 0.45)), steps),
  "orders 0.6 to 1.4" = function(steps) judge_fit(chain(c(0.6, 0.85, 1.4)), steps),
  "changing variance" = function(steps) {
    model <- chain(c(0.6, 0.85, 1.4))
    noise <- matrix(stats::rnorm(3 * steps), steps) * (1 + 2 * (seq_len(steps) %% 100 >= 50))
    fit <- one_pass(folti_simulate(model, innov = noise))
    c(coverage(fit, model, robust = TRUE), false_couplings(fit, model, robust = TRUE))
  },
  "VAR" = function(steps) {
    fit <- one_pass(folti_simulate(chain(0, c(0.2, 0.5, 0.8)), steps, burn_in = 500))
    c("reject no memory" = fogs_test_memory(fit, 19)$p.value <= 0.05)
  },
  "order 0.6" = function(steps) {
    model <- chain(0.6)
    fit <- one_pass(folti_simulate(model, steps, burn_in = 500), commensurate = TRUE)
    c(
      coverage(fit, model)["cover alpha"],
      "reject common order" = fogs_test_common(fit, 19)$p.value <= 0.05
    )
  }
)

default_designs <- list(
  "default with orders 0.1 to 0.5" = function(steps) {
    judge_fit(chain(c(0.15, 0.3, 0.45)), steps, fogs_fit)
  },
  "default with orders 0.6 to 1.4" = function(steps) {
    judge_fit(chain(c(0.6, 0.85, 1.4)), steps, fogs_fit)
  }
)

#' One replicate, which depends only on its number
#'
#' @param number,steps Whole numbers.
#' @param design String, a name in `designs` or `default_designs`.
#' @return A named numeric vector.
replicate_result <- function(number, design, steps) {
  set.seed(steps * 1e4 + number, "Mersenne-Twister")
  before <- options(fogs.threads = 1)
  on.exit(options(before))
  c(designs, default_designs)[[design]](steps)
}

#' One cell of the study
#'
#' @param design,steps As in `replicate_result()`.
#' @param count Whole number of replicates.
#' @return A data frame with a row for each measure.
calibration_cell <- function(design, steps, count = 1000) {
  results <- do.call(rbind, lapply(seq_len(count), replicate_result, design, steps))
  data.frame(design, steps, measure = colnames(results), percent = 100 * colMeans(results))
}

if (sys.nframe() == 0) {
  source("inst/studies/common.R")
  run <- function(name, designs, steps, count) {
    cells <- expand.grid(steps = steps, design = names(designs))
    # Each task is a whole cell, so the tests inside it run in its worker.
    store(name, future.apply::future_Map(
      calibration_cell, as.character(cells$design), cells$steps, count,
      future.seed = NULL, future.scheduling = Inf
    ))
  }
  run("calibration_default", default_designs, c(200, 2000), 300)
  if (!only_default) run("calibration", designs, c(200, 2000, 20000), 1000)
}
