library(testthat)
library(fogs)

test_check("fogs")
