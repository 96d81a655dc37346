# What threads and vector instructions add, and how near the kernels come to the processor's peak.

#' Call a function on each instruction set that the processor has
#'
#' @param run Function from the set's name to a number.
#' @return A numeric vector, named by the sets.
on_each_set <- function(run) {
  sets <- fogs:::core_instruction_sets()
  on.exit(fogs:::core_use_instruction_set(sets[1]))
  vapply(sets, function(set) {
    fogs:::core_use_instruction_set(set)
    run(set)
  }, 0)
}

#' The paper preset's nanoseconds a value, with one thread and on each instruction set
#'
#' @param x Numeric matrix.
#' @param model Not used.
#' @return A named list of numbers.
restricted_times <- function(x, model) {
  time <- function(set, threads = 2) {
    1e9 * best_time(function() fogs::fogs_fit(x, "paper", threads = threads)) / length(x)
  }
  as.list(c(on_each_set(time), "one thread" = time(threads = 1)))
}

#' The product kernel's rate on one thread, as a percentage of a bare loop of multiply-adds
#'
#' @return A data frame of `case`, `measure` and `value`.
kernel_rates <- function() {
  loop <- function(set, target, lanes) {
    sprintf("
      __attribute__((%s noinline)) double run_%s() {
        typedef double Pack __attribute__((vector_size(%d)));
        volatile double seed = 0.5;
        Pack sum[12], factor = Pack{} + seed;
        for (int k = 0; k < 12; ++k) sum[k] = factor + seed * k;
        for (int i = 0; i < 1000000; ++i) {
          _Pragma(\"GCC unroll 12\") for (int k = 0; k < 12; ++k) sum[k] = sum[k] * factor + factor;
        }
        for (int k = 1; k < 12; ++k) sum[0] += sum[k];
        return sum[0][0];
      }", target, set, 8 * lanes)
  }
  x <- matrix(stats::rnorm(2880 * 24), 2880)
  lanes <- c(avx512 = 8, avx2 = 4, baseline = 2)
  targets <- c(avx512 = "target(\"avx512f\"),", avx2 = "target(\"avx2,fma\"),", baseline = "")
  shares <- on_each_set(function(set) {
    peak <- Rcpp::cppFunction(
      sprintf("double peak_%s() { return run_%s(); }", set, set),
      includes = loop(set, targets[[set]], lanes[[set]])
    )
    kernel <- function() fogs:::core_lagged_products(x, 19L, 1L)
    time_ratio(peak, kernel) * length(x) * ncol(x) * 20 / (12e6 * lanes[[set]])
  })
  data.frame(case = "kernel, % of peak", measure = names(shares), value = 100 * shares)
}
