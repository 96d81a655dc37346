# Shared by the scripts in this folder, which run from the root of the checkout.

local_library <- file.path(getwd(), ".lib")
dir.create(local_library, showWarnings = FALSE)
.libPaths(c(local_library, .libPaths()))
Sys.setenv(R_LIBS = paste(.libPaths(), collapse = .Platform$path.sep))
if (!nzchar(Sys.getenv("MAKEFLAGS"))) {
  Sys.setenv(MAKEFLAGS = paste0("-j", min(4, parallel::detectCores(), na.rm = TRUE)))
}
# testthat needs the package fs, which otherwise asks for a system library.
Sys.setenv(USE_BUNDLED_LIBUV = "1")

#' The packages that some fields of DESCRIPTION name
#'
#' @param fields Character vector.
#' @return A character vector.
dependencies <- function(fields) {
  trimws(sub("[(].*", "", unlist(strsplit(read.dcf("DESCRIPTION", fields), ","))))
}

#' Install the packages that are missing into the local library
#'
#' @param packages Character vector.
install_missing <- function(packages) {
  absent <- function() Filter(function(name) !nzchar(system.file(package = name)), packages)
  repositories <- sub("^@CRAN@$", "https://cloud.r-project.org", getOption("repos"))
  if (length(absent()) > 0) {
    utils::install.packages(absent(), local_library, repositories, Ncpus = 2)
  }
  if (length(absent()) > 0) stop("Could not install: ", toString(absent()), call. = FALSE)
}

#' Install fogs from the checkout, unless the local library has it as it is now
install_fogs <- function() {
  install_missing(dependencies(c("Imports", "LinkingTo")))
  sources <- c("DESCRIPTION", "NAMESPACE", list.files(
    c("R", "src", "inst", "man"),
    full.names = TRUE, recursive = TRUE
  ))
  newest <- max(file.mtime(sources[!grepl("[.](o|so|dll)$", sources)]))
  if (isTRUE(file.mtime(file.path(local_library, "fogs", "Meta", "package.rds")) > newest)) {
    return(invisible())
  }
  arguments <- c("CMD", "INSTALL", "--preclean", "--clean", "-l", shQuote(local_library), ".")
  if (system2(file.path(R.home("bin"), "R"), arguments) != 0) stop("fogs did not install.")
}
