test_that("a fit goes on where no thread can start", {
  skip_on_cran()
  skip_on_os(c("windows", "mac", "solaris"))
  # Each new thread asks for a stack of 64 GB, in a process that may have 8 GB of addresses.
  limits <- "ulimit -s 64000000 && ulimit -v 8000000 && export OPENBLAS_NUM_THREADS=1"
  coupling_with <- function(threads) {
    code <- paste0(
      ".libPaths(", deparse1(.libPaths()), "); set.seed(1); x <- matrix(rnorm(4e5), ncol = 8); ",
      "cat(fogs::fogs_fit(x, 'paper', range = c(-0.5, 0.5), threads = ", threads, ")$A)"
    )
    rscript <- shQuote(file.path(R.home("bin"), "Rscript"))
    command <- paste(limits, "&&", rscript, "-e", shQuote(code))
    suppressWarnings(system2("sh", c("-c", shQuote(command)), stdout = TRUE, stderr = FALSE))
  }
  alone <- coupling_with(1)
  skip_if(!is.null(attr(alone, "status")), "R does not run under these limits")
  expect_identical(coupling_with(4), alone)
})
