# Rewrites the generated files: the Rcpp exports, NAMESPACE and man/.
source("tools/setup.R")
install_missing(c(dependencies(c("Imports", "LinkingTo")), "roxygen2"))
Rcpp::compileAttributes()
suppressPackageStartupMessages(roxygen2::roxygenise(load_code = "source"))
