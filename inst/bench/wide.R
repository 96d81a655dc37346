# The seconds and memory of every exported function on wide data, with and without gaps:
#   Rscript inst/bench/wide.R [channels ...]
# It needs Linux. The default is 2, 19 and 256 channels, of which the last takes most of an hour.
library(fogs)
source("inst/bench/functions.R")
calls <- unique(c(calls, alist(
  fogs_fit(x), predict(fit), predict(fit, 10, covariance = TRUE), predict(fit, 10, paths = 100),
  forecast(fit), fogs_rolling(fit), fogs_validate(fit), folti_smooth(fit), folti_connectedness(fit),
  folti_directed(fit), folti_directed(fit, "pdc"), folti_edges(fit), plot(fit, "graph"),
  fogs_compare(list(fit, fit, fit), list(model, fit, fit)), fogs_epochs(x, c(100, 500), 0, 200),
  folti_bode(plant), folti_lqr(plant)
)))

#' The cost of one call, in a process of its own
#'
#' @param call A call.
#' @param here Its environment.
#' @param patience Number of seconds after which it is stopped.
#' @return A data frame of one row: `seconds`, the process' peak `gigabytes`, and any `refusal`.
call_cost <- function(call, here, patience = 120) {
  job <- parallel::mcparallel(silent = TRUE, {
    grDevices::pdf(NULL)
    seconds <- system.time(result <- tryCatch(eval(call, here), fogs_error = identity))[["elapsed"]]
    peak <- grep("VmHWM", readLines("/proc/self/status"), value = TRUE)
    data.frame(
      seconds = seconds, gigabytes = round(as.numeric(gsub("\\D", "", peak)) / 1e6, 2),
      refusal = if (inherits(result, "error")) substr(conditionMessage(result), 1, 40) else ""
    )
  })
  cost <- parallel::mccollect(job, wait = FALSE, timeout = patience)[[1]]
  if (!is.null(cost)) {
    return(cost)
  }
  tools::pskill(job$pid, tools::SIGKILL)
  suppressWarnings(parallel::mccollect(job))
  data.frame(seconds = Inf, gigabytes = NA, refusal = "")
}

#' Print the cost of each call on 2,000 rows, the dearest first
#'
#' @param n Whole number of channels, each of which gets about one coupling.
#' @param missing Number, the share of values that are missing.
print_costs <- function(n, missing) {
  set.seed(1)
  A <- diag(-0.2, n)
  A[sample(which(A == 0), n)] <- sample(c(-0.12, 0.12), n, TRUE)
  model <- folti(stats::runif(n, 0.3, 0.8), A)
  x <- folti_simulate(model, 1999)
  x[sample(length(x), missing * length(x))] <- NA
  fit <- fogs_fit(x)
  here <- list2env(list(
    x = x, gappy = replace(x, sample(length(x), n * 40), NA), frame = data.frame(t = 1:2000, x),
    model = model, plant = folti(model$alpha, A, B = rep(1, n)), fit = fit, forecast = predict(fit)
  ))
  # Only the processes that need these pay for them.
  delayedAssign("stream", update(fogs_stream(), x), assign.env = here)
  delayedAssign("windows", fogs_windows(x, 500, refine = FALSE), assign.env = here)
  costs <- do.call(rbind, lapply(calls, call_cost, here))
  rownames(costs) <- strtrim(vapply(calls, deparse1, ""), 40)
  cat("\n", n, " channels, ", 100 * missing, "% missing\n", sep = "")
  print(costs[order(-costs$seconds), ])
}

widths <- as.numeric(commandArgs(TRUE))
for (n in if (length(widths) > 0) widths else c(2, 19, 256)) {
  for (missing in c(0, 0.01)) print_costs(n, missing)
}
