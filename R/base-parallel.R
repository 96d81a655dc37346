#' Run tasks under the user's future plan, with progress
#'
#' Without a plan, or for one task, the work stays here. Workers take one thread each.
#'
#' @param items List or vector, one element for each task.
#' @param task Function of an item and `...`. Its environment goes to the workers.
#' @param ... Passed to `task`. Functions among them get their global variables on the workers.
#' @param random Flag: give each task its own seed, drawn here, so that no plan changes a result?
#' @return A list of the results.
#' @noRd
map_parallel <- function(items, task, ..., random = FALSE) {
  seeds <- if (random) sample.int(.Machine$integer.max, length(items))
  jobs <- lapply(seq_along(items), function(k) list(item = items[[k]], seed = seeds[k]))
  how <- list(task = task, arguments = list(...), generator = RNGkind())
  if (length(jobs) > 1) how$tick <- progress_ticker(length(jobs))
  planned <- isNamespaceLoaded("future") && !inherits(future::plan(), "sequential")
  if (!planned || length(jobs) == 1) {
    return(lapply(jobs, run_job, how))
  }
  need_package("future.apply", "Running under a future plan")
  how$options <- list(fogs.threads = 1L)
  needs <- session_needs(how$arguments)
  future.apply::future_lapply(
    jobs, run_job, how,
    future.seed = NULL, future.globals = needs$globals, future.packages = needs$packages
  )
}

#' Report the calling function's progress through progressr, if the user has loaded it
#'
#' @param steps Whole number.
#' @param caller Environment of the function whose end closes the progress bar.
#' @return A function of the number of further steps that are done.
#' @noRd
progress_ticker <- function(steps, caller = parent.frame()) {
  if (!isNamespaceLoaded("progressr")) {
    return(invisible)
  }
  progressor <- progressr::progressor(steps, envir = caller)
  function(amount = 1) progressor(amount = amount)
}

#' What the user's functions take from the user's session
#'
#' A function carries its environment to a worker, but not the global one or attached packages.
#'
#' @param arguments List that holds the functions, at any depth.
#' @return A list of `globals`, a named list, and `packages`, a character vector.
#' @noRd
session_needs <- function(arguments) {
  functions <- rapply(arguments, list, "function", how = "unlist")
  found <- lapply(functions, function(.function) {
    future::getGlobalsAndPackages(quote(.function), environment())
  })
  gathered <- function(part) unique(as.character(unlist(lapply(found, part))))
  names <- intersect(gathered(function(one) names(one$globals)), names(globalenv()))
  list(globals = mget(names, globalenv()), packages = gathered(function(one) one$packages))
}

#' Run one task
#'
#' @param job List of the `item` and its `seed`, or `NULL`.
#' @param how List of `task`, `arguments`, `generator`, and perhaps `tick` and `options`.
#' @return The task's result.
#' @noRd
run_job <- function(job, how) {
  before <- options(as.list(how$options))
  on.exit(options(before))
  run <- function() do.call(how$task, c(list(job$item), how$arguments), quote = TRUE)
  result <- if (is.null(job$seed)) run() else with_seed(job$seed, list(run()), how$generator)[[1]]
  if (!is.null(how$tick)) how$tick()
  result
}

#' The number of threads to use
#'
#' @param threads The user's value, or `NULL` for the option `fogs.threads`, itself 2 by default.
#' @return An integer.
#' @noRd
check_threads <- function(threads = NULL) {
  check_count(threads %||% getOption("fogs.threads", 2L), "threads", 1, limits$threads)
}

#' A `progress_ticker()` that begins at its first step, so that work without one pays nothing
#'
#' @param steps Whole number.
#' @return As `progress_ticker()`, or `NULL` if the user has not loaded progressr.
#' @noRd
late_ticker <- function(steps) {
  if (isNamespaceLoaded("progressr")) {
    caller <- parent.frame()
    delayedAssign("tick", progress_ticker(steps, caller))
    function(amount) tick(amount)
  }
}
