# Installs fogs and what its tests need into .lib/, and runs them. An argument filters the files.
source("tools/setup.R")
install_missing(setdiff(dependencies("Suggests"), c("knitr", "rmarkdown")))
install_fogs()

Sys.setenv(NOT_CRAN = "true")
results <- as.data.frame(testthat::test_dir(
  "tests/testthat",
  filter = c(commandArgs(TRUE), ".")[1], package = "fogs", load_package = "installed",
  reporter = "check", stop_on_failure = FALSE
))
failed <- results$failed > 0 | results$error | results$warning > 0
skipped <- results$skipped & !failed
cat(
  sum(!failed & !skipped), " passed, ", sum(failed), " failed, ", sum(skipped), " skipped\n",
  sep = ""
)
quit(status = as.integer(any(failed)))
