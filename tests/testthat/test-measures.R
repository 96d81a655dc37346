three_channels <- function(alpha = c(a = 0.3, b = 0.8, c = 1.2), ...) {
  A <- matrix(c(-0.3, 0.2, 0, 0.05, -0.2, -0.15, 0, 0, -0.4), 3)
  folti(alpha, A, sigma = c(1, 2, 0.5), cor = 0.3 + diag(0.7, 3), ...)
}

test_that("connectedness at order 0 is that of frequencyConnectedness", {
  skip_if_not_installed("frequencyConnectedness")
  skip_if_not_installed("vars")
  var <- vars::VAR(simulated(500, three_channels()), 2)
  lags <- vars::Acoef(var)
  covariance <- summary(var)$covres
  model <- folti(0, lags[[1]], sqrt(diag(covariance)), cov2cor(covariance), A_lags = lags[[2]])
  theirs <- frequencyConnectedness::spilloverDY12(var, n.ahead = 9, no.corr = FALSE)
  ours <- folti_connectedness(model, 10)
  expect_equal(ours$table, 100 * theirs$tables[[1]], ignore_attr = TRUE)
  expect_equal(ours$total, frequencyConnectedness::overall(theirs)[[1]])
  for (sum in c("to", "from", "net")) {
    found <- getExportedValue("frequencyConnectedness", sum)(theirs)[[1]]
    expect_equal(ours[[sum]] / 3, found, ignore_attr = TRUE)
  }
  # Their bands are sums over Fourier frequencies, and ours integrals.
  theirs <- frequencyConnectedness::spilloverBK12(var, 999, FALSE, c(pi + 1e-5, pi / 4, 0))
  ours <- folti_connectedness(model, 1000, bands = 1 / 8)$bands
  expect_lt(max(abs(ours[[1]]$table - 100 * theirs$tables[[2]])), 0.3)
  expect_lt(max(abs(ours[[2]]$table - 100 * theirs$tables[[1]])), 0.3)
})

test_that("connectedness has the full memory, and its bands add up", {
  model <- three_channels(ar = matrix(c(0.5, 0, -0.2)))
  found <- folti_connectedness(model, 37, bands = c(0.01, 0.2))
  expect_equal(found$table, 100 * folti_fevd(model, 37, TRUE)$share[, , 37])
  expect_equal(Reduce(`+`, lapply(found$bands, `[[`, "table")), found$table)
  expect_equal(colSums(found$pairwise), found$net)
  expect_equal(folti_connectedness(model, 1, 0.1)$bands[[1]]$table[1, 1], 0.2 * 100 / 1.18)
  orthogonal <- folti_connectedness(model, 5, generalized = FALSE)
  expect_equal(orthogonal$table, 100 * folti_fevd(model, 5)$share[, , 5])

  response <- folti_impulse(folti(model$alpha, model$A), 36)[2, , ]
  power <- function(f, j) Mod(exp(-2i * pi * outer(f, 0:36)) %*% response[j, ])^2
  parts <- vapply(1:3, function(j) 2 * integrate(power, 0.01, 0.2, j = j, rel.tol = 1e-9)$value, 0)
  band <- folti_connectedness(folti(model$alpha, model$A), 37, list(mid = c(0.01, 0.2)))$bands$mid
  expect_equal(unname(band$table[2, ]), 100 * parts / sum(response^2))
  silent <- folti_connectedness(folti(0.3, diag(-0.2, 2), sigma = 0:1), bands = 0.1)
  expect_equal(c(silent$total, silent$bands[[1]]$total), c(0, 0))
})

test_that("directed measures equal their closed forms", {
  alpha <- c(0.4, 0.9)
  model <- folti(alpha, matrix(c(-0.3, 0.25, 0, -0.1), 2), sigma = c(2, 0.5))
  f <- c(0, 0.001, 0.1, 0.5)
  z <- exp(-2i * pi * f)
  sender <- Mod((1 - z)^alpha[1] + 0.3 * z)
  value <- function(measure) folti_directed(model, measure, f)$value
  expect_equal(value("granger")[2, 1, ], log(1 + (0.25 * 2 / 0.5 / sender)^2))
  expect_equal(value("pdc")[2, 1, ], 0.25 / sqrt(0.25^2 + sender^2))
  expect_equal(value("gpdc")[2, 1, ], 0.5 / sqrt(0.5^2 + (sender / 2)^2))
  expect_equal(value("dtf")[2, 1, ], value("pdc")[2, 1, ])
  for (measure in c("granger", "pdc", "gpdc", "dtf")) expect_equal(value(measure)[1, 2, ], 0 * f)

  # With correlated noise, the mean over frequencies is the log ratio of prediction variances.
  model <- folti(alpha, matrix(c(-0.3, 0.25, 0.1, -0.2), 2), 1:2, 0.5 + diag(0.5, 2), ma = 2:1 / 5)
  f <- (1:4000 - 0.5) / 8000
  alone <- mean(log(folti_spectrum(model, f)$spectrum[, 2]))
  granger <- folti_directed(model, "granger", f)$value[2, 1, ]
  expect_equal(mean(granger), alone - log(4), tolerance = 1e-3)

  # Channel a reaches c only through b.
  value <- function(measure) folti_directed(three_channels(), measure, 0.05)$value[, , 1]
  expect_equal(c(colSums(value("pdc")^2), rowSums(value("dtf")^2)), rep(1, 6), ignore_attr = TRUE)
  expect_equal(value("pdc")["c", "a"], 0)
  expect_gt(value("dtf")["c", "a"], 0.01)
})

# Geweke's definition, from a long autoregression of the channels without the sender.
conditional_granger <- function(model, to, from, f, lags = 30, size = 256) {
  n <- length(model$alpha)
  covariance <- noise_covariance(model)
  transfer <- function(f) {
    z <- exp(-2i * pi * f)
    phi <- diag((1 - z)^model$alpha) - model$A * z - model$A_lags[, , 1] * z^2
    solve(phi * drop((1 - model$ar %*% z^(1:2)) / (1 + model$ma %*% z^(1:2))))[-from, ]
  }
  grid <- (seq_len(size) - 0.5) / size
  spectra <- vapply(grid, function(f) {
    c(transfer(f) %*% covariance %*% Conj(t(transfer(f))))
  }, complex((n - 1)^2))
  moments <- Re(spectra %*% exp(2i * pi * outer(grid, 0:lags))) / size
  at <- function(k) if (k < 0) t(at(-k)) else matrix(moments[, k + 1], n - 1)
  across <- function(ks) do.call(cbind, lapply(ks, at))
  slopes <- across(1:lags) %*% solve(do.call(rbind, lapply(1:lags, function(k) across(1:lags - k))))
  i <- match(to, seq_len(n)[-from])
  variance <- (at(0) - slopes %*% t(across(1:lags)))[i, i]
  vapply(f, function(f) {
    whitening <- diag(n - 1) - slopes %*% (exp(-2i * pi * f * 1:lags) %x% diag(n - 1))
    own <- whitening[i, ] %*% transfer(f) %*% covariance[, to]
    log(variance * covariance[to, to] / Mod(own)^2)
  }, 0)
}

test_that("Granger causality among several channels is conditional", {
  f <- c(0.03, 0.1, 0.3, 0.5)
  expect_equal(folti_directed(three_channels(), "granger", f)$value["c", "a", ], 0 * f)
  # Whole orders, so that a short autoregression is exact.
  model <- three_channels(
    c(0, 1, 1),
    A_lags = matrix(c(0, 0.1, -0.15, 0, -0.05, 0.1, 0.2, 0, 0), 3),
    ar = cbind(c(0.4, 0, -0.3), c(0, 0.2, 0.1)), ma = cbind(c(0, 0.5, 0.3), c(0.2, 0, 0.1))
  )
  found <- folti_directed(model, "granger", f)$value
  for (pair in list(2:1, c(3, 1), c(1, 3), 3:2)) {
    expect_near(found[pair[1], pair[2], ], conditional_granger(model, pair[1], pair[2], f), 1e-6)
  }
  # A channel that stands apart changes nothing.
  A <- matrix(c(-0.3, 0.25, 0, 0.1, -0.2, 0, 0, 0, -0.1), 3)
  cor <- replace(diag(3), c(2, 4), 0.5)
  expect_near(
    folti_directed(folti(c(0.4, 1.3, 0.7), A, cor = cor), "granger", f)$value[1:2, 1:2, ],
    folti_directed(folti(c(0.4, 1.3), A[1:2, 1:2], cor = cor[1:2, 1:2]), "granger", f)$value, 1e-7
  )
})

test_that("frequencies are in Hz where the data has a rate, and old calls keep their meaning", {
  x <- simulated(400)
  plain <- fogs_fit(x, refine = FALSE)
  timed <- fogs_fit(ts(x, frequency = 200), refine = FALSE)
  directed <- function(fit, f) folti_directed(fit, "pdc", f, draws = 0)
  expect_equal(directed(timed, 10)$value, directed(plain, 0.05)$value)
  expect_match(printed(directed(timed, 8:12)), "at 8 to 12 Hz")
  bands <- function(fit, f) unname(folti_connectedness(fit, bands = f, draws = 0)$bands)
  expect_equal(bands(timed, 10), bands(plain, 0.05))
  expect_equal(folti_spectrum(timed, 0.05), folti_spectrum(timed, hz = 10))
  expect_equal(folti_spectrum(timed, 0.05)$spectrum, folti_spectrum(plain, 0.05)$spectrum)
  expect_match(printed(folti_spectrum(timed)), "in Hz")
  expect_refused(directed(timed, 150), "highest frequency is 100 Hz")
  expect_refused(bands(plain, list(c(8, 13))), "highest frequency is 0.5 cycles per row")
  expect_refused(bands(plain, list(c(0.2, 0.1))), "reversed")
  expect_refused(folti_spectrum(timed, 0.1, 10), "not both")
})

test_that("intervals cover a weak coupling, and reach zero for an absent one", {
  model <- folti(c(0.3, 0.5, 0.8), replace(diag(-0.2, 3), 2, 0.1))
  truth <- folti_connectedness(model, 5)$total
  covered <- vapply(1:12, function(seed) {
    fit <- fogs_fit(simulated(400, model, seed))
    response <- folti_response(fit, 1, draws = 80)
    total <- folti_connectedness(fit, 5, draws = 80)
    pdc <- folti_directed(fit, "pdc", 0.1, draws = 80)
    c(
      response$lower[2, 1, 2] < 0.1 && response$upper[2, 1, 2] > 0.1,
      total$lower$total < truth && total$upper$total > truth, pdc$lower[1, 3, 1] == 0
    )
  }, logical(3))
  expect_true(all(rowSums(covered) >= 10))
  fit <- fogs_fit(simulated(400, model, 3))
  ends <- confint(fogs_bootstrap(fit, 39, function(fit) fit$A[2, 1]))
  expect_equal(as.vector(ends), as.vector(confint(fit, "A[b,a]")), tolerance = 0.5)
})

test_that("measures print and plot, and the edges go to igraph", {
  fit <- fogs_fit(simulated(600, three_channels()))
  found <- folti_connectedness(fit, bands = list(slow = c(0, 0.1)), draws = 20)
  expect_match(printed(found), "95% interval.*From others.*Net.*slow: ")
  expect_equal(panels(plot(found)), 3)
  expect_equal(panels(plot(folti_directed(fit, draws = 20))), 6)
  edges <- folti_edges(three_channels())
  expect_equal(paste(edges$from, edges$to), c("b c", "a b", "b a"))
  expect_equal(edges$weight, c(0.6, 0.1, 0.1))
  expect_length(drawn(plot(three_channels(), "graph"))$C_arrows, 3)
  expect_equal(panels(plot(folti(0.3, 0), "graph")), 1)
  skip_if_not_installed("igraph")
  graph <- igraph::graph_from_data_frame(edges)
  expect_equal(igraph::degree(graph, mode = "out")[c("a", "b", "c")], c(a = 1, b = 2, c = 0))
})

test_that("a window's features are those of its own fit", {
  x <- ts(simulated(900, three_channels()), frequency = 100)
  alpha_band <- function(fit) folti_directed(fit, "dtf", 8:12, draws = 0)
  windows <- fogs_windows(x, 300, features = list("connectedness", "pdc", alpha_band))
  fit <- fogs_fit(ts(x[301:600, ], frequency = 100))
  expect_equal(windows$features[[2, "total"]], folti_connectedness(fit, draws = 0)$total)
  expect_equal(windows$features[[2, "dtf[b,a]"]], mean(alpha_band(fit)$value["b", "a", ]))
  expect_equal(as.data.frame(windows)$pdc_c_b, windows$features[, "pdc[c,b]"])
  x[1:300, 1] <- NA
  dated <- data.frame(date = as.Date("2020-01-01") + 0:899, x)
  expect_equal(is.na(fogs_windows(dated, 300, features = "granger")$features[, 1]), 1:3 == 1)
  expect_refused(fogs_windows(x, 300, features = "coherence"), "`features` must be one of")
  expect_refused(fogs_windows(x, 300, features = function(fit) "a"), "must return numbers")
})
