# The seconds and memory of every exported function on wide data, with and without gaps:
#   Rscript inst/bench/wide.R [channels ...]
# It needs Linux. The default is 2, 19 and 256 channels, of which the last takes about 20 minutes.
# A call that outlasts its patience is interrupted, and the table says how long it took to stop.
library(fogs)
source("inst/bench/functions.R")
calls <- unique(c(calls, alist(
  fogs_control(), folti(model$alpha, model$A), folti_simulate(model, 1999), sigma(fit),
  update(fogs_stream(), x),
  predict(fit), predict(fit, 10, covariance = TRUE), predict(fit, 10, paths = 100), forecast(fit),
  fogs_rolling(fit), fogs_validate(fit), folti_directed(fit, "pdc"), folti_directed(fit, draws = 0),
  folti_edges(fit), plot(fit, "graph"), print(ggplot2::autoplot(fit)),
  fogs_compare(list(fit, fit, fit), list(model, fit, fit)), fogs_epochs(x, c(100, 500), 0, 200),
  folti_bode(plant), folti_lqr(plant), read_edf(edf), read_edf_channels(edf), read_edf_events(edf),
  fabletools::model(tsibble::as_tsibble(frame, index = t), FOGS(!!responses))
)))
# eegmat_read() is read_edf() after a download.
stopifnot(getNamespaceExports("fogs") %in% c("eegmat_read", unlist(lapply(calls, all.names))))
edf <- list.files(system.file("extdata", package = "fogs"), "edf$", full.names = TRUE)[1]

#' The cost of one call, in a process of its own
#'
#' @param call A call.
#' @param here Its environment.
#' @param patience Number of seconds after which it is interrupted.
#' @return A data frame of one row: `seconds`, the process' peak `gigabytes`, and a `note` on any
#'   refusal or interruption.
call_cost <- function(call, here, patience = getOption("fogs.patience", 15)) {
  job <- parallel::mcparallel(silent = TRUE, {
    grDevices::pdf(NULL)
    seconds <- system.time(
      result <- tryCatch(eval(call, here), error = identity, interrupt = identity), gcFirst = FALSE
    )[["elapsed"]]
    peak <- grep("VmHWM", readLines("/proc/self/status"), value = TRUE)
    note <- if (inherits(result, "error")) substr(conditionMessage(result), 1, 40) else ""
    if (inherits(result, "interrupt")) {
      note <- sprintf("interrupted; stopped after %.1f s", max(seconds - patience, 0))
      seconds <- Inf
    }
    data.frame(seconds, gigabytes = round(as.numeric(gsub("\\D", "", peak)) / 1e6, 2), note)
  })
  for (signal in c(tools::SIGINT, tools::SIGKILL)) {
    cost <- parallel::mccollect(job, wait = FALSE, timeout = patience)[[1]]
    if (!is.null(cost)) {
      return(cost)
    }
    tools::pskill(job$pid, signal)
  }
  suppressWarnings(parallel::mccollect(job))
  data.frame(seconds = Inf, gigabytes = NA, note = "ignored the interrupt")
}

#' The objects that the calls work on: 2,000 rows, their model and their fit
#'
#' @param n Whole number of channels, each of which gets about one coupling.
#' @param missing Number, the share of values that are missing.
#' @return An environment.
wide_case <- function(n, missing) {
  set.seed(1)
  A <- diag(-0.2, n)
  A[sample(which(A == 0), n)] <- sample(c(-0.12, 0.12), n, TRUE)
  model <- folti(stats::runif(n, 0.3, 0.8), A)
  x <- folti_simulate(model, 1999)
  x[sample(length(x), missing * length(x))] <- NA
  fit <- fogs_fit(x)
  frame <- data.frame(t = 1:2000, x)
  here <- list2env(list(
    x = x, gappy = replace(x, sample(length(x), n * 40), NA), frame = frame, model = model,
    responses = as.call(lapply(c("vars", names(frame)[-1]), as.name)),
    plant = folti(model$alpha, A, B = rep(1, n)), fit = fit, forecast = predict(fit)
  ))
  # Only the processes that need these pay for them.
  delayedAssign("stream", update(fogs_stream(), x), assign.env = here)
  delayedAssign("windows", fogs_windows(x, 500, refine = FALSE), assign.env = here)
  here
}

widths <- as.numeric(commandArgs(TRUE))
for (n in if (length(widths) > 0) widths else c(2, 19, 256)) {
  for (missing in c(0, 0.01)) {
    costs <- do.call(rbind, lapply(calls, call_cost, wide_case(n, missing)))
    rownames(costs) <- strtrim(vapply(calls, deparse1, ""), 40)
    cat("\n", n, " channels, ", 100 * missing, "% missing\n", sep = "")
    print(costs[order(-costs$seconds), ])
  }
}
