# The studies of vignette("networks"). Run it from the root of the checkout, with the parts to rerun
# as arguments: null, coverage, accuracy, real or eeg. All take a few minutes. It needs the
# packages glmnet and multiwave, and downloads the EEG unless FOGS_DATA names a folder that has it.
library(fogs)
source("inst/studies/common.R")
options(fogs.threads = 1)
parts <- commandArgs(TRUE)
wanted <- function(part) length(parts) == 0 || part %in% parts
between <- function(A) A[row(A) != col(A)]

# The mean of what `run()` gives, as one row of a table.
averaged <- function(case, run, count) {
  runs <- future.apply::future_sapply(seq_len(count), function(k) run(), future.seed = 1)
  data.frame(case, runs = count, t(rowMeans(runs)))
}

recording <- function(subject, condition) {
  folder <- Sys.getenv("FOGS_DATA", tools::R_user_dir("fogs", "cache"))
  eegmat_read(subject, condition, file.path(folder, "eegmat"))
}

if (wanted("null")) {
  noise <- function(n = 4, rows = 1000) matrix(rnorm(rows * n), rows)
  apart <- function(cor = NULL) {
    folti_simulate(folti(seq(0.4, 0.9, length.out = 4), diag(-0.1, 4), cor = cor), 999)
  }
  cases <- list(
    "Clean" = apart,
    "2 random walks" = function() apply(noise(2, 500), 2, cumsum),
    "4 random walks" = function() apply(noise(4, 500), 2, cumsum),
    "8 random walks" = function() apply(noise(8, 500), 2, cumsum),
    "A spike in all channels" = function() apart() + 25 * (1:1000 == 500),
    "A shared season" = function() apart() + 2 * sin(outer(2 * pi * 1:1000 / 50, 1:4 / 2, "+")),
    "Sensor noise" = function() apart() + noise(),
    "Sensor noise and correlated shocks" = function() apart(0.6 + diag(0.4, 4)) + noise(),
    "A burst of variance" = function() {
      apply(noise() * rep(c(1, 4, 1, 1, 1), each = 200), 2, stats::filter, 0.6, "recursive")
    },
    "Coloured noise" = function() replicate(4, arima.sim(list(ar = c(1.2, -0.5), ma = 0.4), 1000))
  )
  store("networks_null", Map(function(case, generate) {
    averaged(case, count = 100, function() {
      fit <- fogs_fit(generate())
      c(
        estimate = any(between(fit$A) != 0), tests = any(fogs_test_coupling(fit)$p.adjusted < 0.05),
        anova = anova(fit)[2, "Pr(>Chisq)"] < 0.05
      )
    })
  }, names(cases), cases))
}

if (wanted("coverage")) {
  model <- folti(c(0.3, 0.5, 0.8), replace(diag(-0.2, 3), 2, 0.1))
  total <- folti_connectedness(model, 5)$total
  holds <- function(lower, upper, truth) lower[[1]] <= truth && upper[[1]] >= truth
  store("networks_coverage", list(averaged("A coupling of 0.1", count = 100, function() {
    fit <- fogs_fit(folti_simulate(model, 399))
    response <- folti_response(fit, 1, draws = 100)
    found <- folti_connectedness(fit, 5, draws = 100)
    bootstrap <- confint(fogs_bootstrap(fit, 79, function(fit) fit$A[2, 1]))
    c(
      response = holds(response$lower[2, 1, 2], response$upper[2, 1, 2], 0.1),
      bootstrap = holds(bootstrap[1], bootstrap[2], 0.1),
      connectedness = holds(found$lower$total, found$upper$total, total)
    )
  })))
}

if (wanted("accuracy")) {
  stable_model <- function(n, couplings) {
    repeat {
      A <- matrix(couplings(n^2), n)
      diag(A) <- -runif(n, 0.2, 0.5)
      model <- folti(runif(n, 0.2, 0.8), A)
      roots <- eigen(A)$values
      damped <- max(Mod(eigen(A + diag(model$alpha))$values)) < 0.85 && max(Re(roots)) < -0.03
      if (damped && any(between(A) != 0)) {
        return(model)
      }
    }
  }
  # The lasso is told the true orders, and leaves each channel's own lag free.
  lasso <- function(x, alpha) {
    x <- scale(x, scale = FALSE)
    y <- gl_diff(x, alpha)[-1, ]
    t(vapply(seq_along(alpha), function(i) {
      penalty <- as.numeric(seq_along(alpha) != i)
      path <- glmnet::cv.glmnet(x[-nrow(x), ], y[, i], penalty.factor = penalty)
      as.vector(coef(path, s = "lambda.min"))[-1]
    }, alpha))
  }
  loadNamespace("glmnet")
  cases <- data.frame(
    channels = c(8, 40, 200, 100, 10), rows = c(1000, 600, 500, 80, 500),
    share = c(0.05, 0.05, 0.01, 0.01, 1), count = c(20, 3, 1, 1, 5)
  )
  store("networks_accuracy", Map(function(channels, rows, share, count) {
    couplings <- function(k) {
      sizes <- sample(c(-1, 1), k, TRUE) * runif(k, 0.08, 0.25)
      if (share == 1) rnorm(k, sd = 0.06) else rbinom(k, 1, share) * sizes
    }
    found <- averaged("", count = count, function() {
      model <- stable_model(channels, couplings)
      x <- folti_simulate(model, rows - 1)
      error <- function(A) sum(between(A - model$A)^2)
      ours <- system.time(fit <- fogs_fit(x))[["user.self"]]
      theirs <- system.time(A <- lasso(x, model$alpha))[["user.self"]]
      ridge <- fogs_fit(x, sparse = FALSE)$A
      c(sparse = error(fit$A), ridge = error(ridge), lasso = error(A), ours = ours, theirs = theirs)
    })
    cbind(channels, rows, share, found[-1])
  }, cases$channels, cases$rows, cases$share, cases$count))
}

if (wanted("real")) {
  halves <- function(x, rate = 1) {
    half <- nrow(x) %/% 2
    lapply(0:1, function(k) fogs_fit(ts(x[k * half + seq_len(half), ], frequency = rate)))
  }
  people <- fogs_fit(ts(sapply(0:18, function(k) recording(k, "task")[, k + 1]), frequency = 500))
  cleaned <- halves(recording(13, "rest"), 500)
  data("brainHCP", package = "multiwave")
  regions <- halves(as.matrix(brainHCP))
  store("networks_real", list(data.frame(
    edges = nrow(folti_edges(people)), passed = sum(fogs_test_coupling(people)$p.adjusted < 0.05),
    dependent = sum(cleaned[[1]]$channels$dependent),
    couplings = cor(between(cleaned[[1]]$A), between(cleaned[[2]]$A)),
    orders = cor(regions[[1]]$alpha, regions[[2]]$alpha)
  )))
}

if (wanted("eeg")) {
  subjects <- c(seq(0, 30, 3), 13)
  fit_all <- function(condition) {
    future.apply::future_lapply(subjects, function(subject) {
      fogs_fit(window(recording(subject, condition), end = 59.998), band = c(1, 30))
    })
  }
  task <- fit_all("task")
  rest <- fit_all("rest")
  # The logarithm of each channel's power, by Welch's method, in the data of a fit.
  log_power <- function(fit, from, to) {
    welch <- folti_spectrum(fit, hz = 10)$data
    inside <- welch$hz >= from & welch$hz <= to
    list(hz = welch$hz[inside], power = log10(welch$spectrum[inside, ]))
  }
  statistics <- list(
    "Order" = function(fit) fit$alpha,
    "Log alpha power" = function(fit) colMeans(log_power(fit, 8, 13)$power),
    "1/f slope" = function(fit) coef(lm(power ~ log10(hz), log_power(fit, 2, 30)))[2, ],
    "Coupling" = function(fit) between(fit$A),
    "Generalised PDC at 8 to 13 Hz" = function(fit) folti_directed(fit, "gpdc", 8:13, draws = 0),
    "Total connectedness" = function(fit) folti_connectedness(fit, 250, draws = 0)$total
  )
  set.seed(1)
  found <- Map(function(name, statistic) {
    each <- fogs_compare(task, rest, TRUE, statistic = statistic)
    overall <- fogs_compare(task, rest, TRUE, statistic = function(fit) {
      value <- statistic(fit)
      if (is.list(value)) value <- between(rowMeans(value$value, dims = 2))
      mean(if (name == "Coupling") abs(value) else value)
    })
    data.frame(
      measure = name, terms = nrow(each), found = sum(each$p.adjusted < 0.05),
      overall[c("difference", "statistic", "p.value")]
    )
  }, names(statistics), statistics)
  store("networks_eeg", found)
  store("networks_subjects", Map(function(subject, rest, task) {
    means <- function(fit) vapply(statistics[1:3], function(statistic) mean(statistic(fit)), 0)
    data.frame(subject, measure = names(statistics)[1:3], rest = means(rest), task = means(task))
  }, subjects, rest, task))
}
