# Other people's data lies outside the package, in the folder that FOGS_DATA names.
outside_file <- function(...) {
  folder <- Sys.getenv("FOGS_DATA")
  testthat::skip_if_not(nzchar(folder), "FOGS_DATA is not set")
  file.path(folder, ...)
}

eeg_task <- function(subject, ...) eegmat_read(subject, dir = outside_file("eegmat"), ...)

simulated <- function(rows = 600, model = two_channels(), seed = 1, ...) {
  set.seed(seed)
  x <- folti_simulate(model, rows - 1, ...)
  colnames(x) <- if (ncol(x) <= 26) letters[seq_len(ncol(x))]
  x
}

expect_same_fit <- function(actual, expected, tolerance = 1e-5) {
  for (field in c("alpha", "A", "sigma", "mean", "drift", "A_lags", "B", "shrink", "nobs")) {
    difference <- all.equal(
      as.vector(actual[[field]]), as.vector(expected[[field]]), tolerance,
      scale = 1
    )
    testthat::expect(isTRUE(difference), paste0("`", field, "`: ", toString(difference)))
  }
}

expect_refused <- function(call, pattern) {
  testthat::expect_error(call, pattern, class = "fogs_error")
}

# What a plot drew: the arguments of each call to the graphics engine, by the call's name.
drawn <- function(drawing) {
  withr::local_pdf(NULL)
  grDevices::dev.control("enable")
  before <- graphics::par(c("mfrow", "mar", "cex"))
  force(drawing)
  testthat::expect_identical(graphics::par(c("mfrow", "mar", "cex")), before)
  calls <- lapply(grDevices::recordPlot()[[1]], function(entry) as.list(entry[[2]]))
  calls <- Filter(function(call) is.list(call[[1]]), calls)
  split(lapply(calls, `[`, -1), vapply(calls, function(call) call[[1]]$name, ""))
}

panels <- function(drawing) length(drawn(drawing)$C_plot_new)

printed <- function(x) gsub(" +", " ", paste(utils::capture.output(print(x)), collapse = " "))

one_pass <- function(x, ...) fogs_fit(x, ..., refine = FALSE)

# Two worker processes, until the test ends. They could not load a package built with a sanitizer.
local_workers <- function(test = parent.frame()) {
  testthat::skip_if(nzchar(Sys.getenv("FOGS_SANITIZER")), "workers lack the sanitizer's runtime")
  before <- future::plan(future::multisession, workers = 2)
  withr::defer(future::plan(before), test)
}
