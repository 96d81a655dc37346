# Line coverage of the tests, in R and in C++. Fails if either is below 95%.
source("tools/setup.R")
install_missing("covr")
Sys.setenv(NOT_CRAN = "true")
options(covr.flags = c(CXX17FLAGS = "-O1 --coverage", LDFLAGS = "--coverage"))
coverage <- covr::package_coverage(line_exclusions = c("R/RcppExports.R", "src/RcppExports.cpp"))
lines <- covr::tally_coverage(coverage)
missed <- lines[lines$value == 0, ]
missed <- tapply(missed$line, missed$filename, toString)
writeLines(paste0(names(missed), ": ", missed))
shares <- 100 * tapply(lines$value > 0, ifelse(startsWith(lines$filename, "R/"), "R", "C++"), mean)
print(round(shares, 1))
quit(status = as.integer(any(shares < 95)))
