# The contests of vignette("forecasts"). Run from the root of the checkout, with the packages
# forecast, Mcomp and vars. FOGS_DATA names the folder that holds series/oxfordman_wide_rv.rda.
# Arguments choose among the parts seasons, short, volatility and coverage.
library(fogs)

# The package's constants were chosen on other series of the M3 competition than these.
m3 <- function(period) {
  series <- unclass(Mcomp::M3)
  periods <- vapply(series, `[[`, "", "period")
  set.seed(1)
  kinds <- c("MONTHLY", "QUARTERLY", "YEARLY")
  series[sapply(kinds, function(kind) sample(which(periods == kind), 60))[, period]]
}

# The mean squared error over a year, from origins at the end of each of the last few years.
seasonal_errors <- function(y, origins) {
  year <- stats::frequency(y)
  rowMeans(vapply(origins, function(origin) {
    past <- stats::ts(y[seq_len(origin)], start = stats::start(y), frequency = year)
    found <- list(
      fogs = forecast(fogs_fit(past), year), ets = forecast(forecast::ets(past), year, PI = FALSE),
      snaive = forecast::snaive(past, year)
    )
    vapply(found, function(one) mean((y[origin + seq_len(year)] - one$mean)^2), 0)
  }, numeric(3)))
}

seasons <- function() {
  whole <- function(one) ts(c(one$x, one$xx), start = start(one$x), frequency = frequency(one$x))
  sets <- list(
    "M3 monthly" = lapply(m3("MONTHLY"), whole), "M3 quarterly" = lapply(m3("QUARTERLY"), whole),
    Common = list(
      AirPassengers = AirPassengers, nottem = nottem, co2 = co2, USAccDeaths = USAccDeaths,
      UKgas = UKgas, UKDriverDeaths = UKDriverDeaths, ldeaths = ldeaths,
      JohnsonJohnson = JohnsonJohnson, wineind = forecast::wineind, gas = forecast::gas
    )
  )
  lapply(names(sets), function(set) {
    squares <- t(vapply(sets[[set]], function(y) {
      seasonal_errors(y, length(y) - frequency(y) * seq_len(if (set == "Common") 3 else 2))
    }, numeric(3)))
    data.frame(set, series = names(sets[[set]]), sqrt(squares))
  })
}

# The one-step MSE on the last 30%, over the best of the last value, AR(1) and VAR(1).
short_ratio <- function(x) {
  x <- as.matrix(x)
  train <- round(0.7 * nrow(x))
  test <- (train + 1):nrow(x)
  regression <- function(i, columns) {
    slopes <- qr.coef(qr(cbind(1, x[1:(train - 1), columns])), x[2:train, i])
    x[test, i] - cbind(1, x[test - 1, columns, drop = FALSE]) %*% replace(slopes, is.na(slopes), 0)
  }
  channels <- seq_len(ncol(x))
  errors <- list(
    residuals(fogs_fit(x[1:train, , drop = FALSE]), x)[test, ], x[test, ] - x[test - 1, ],
    mapply(regression, channels, channels), sapply(channels, regression, channels)
  )
  spread <- rep(apply(x, 2, var), each = length(test))
  squares <- vapply(errors, function(e) mean(e^2 / spread), 0)
  squares[1] / min(squares[-1])
}

# The economic panels of at most 150 rows that come with vars and the packages that it needs.
# Columns that count the years, or are dummies, are left out.
economic_panels <- function() {
  sets <- list(
    urca = c(
      "denmark", "finland", "UKpppuip", "npext", "nporg", paste0("Raotbl", 1:7), "UKconinc",
      "UKconsumption", "ecb"
    ),
    lmtest = c(
      "growthofmoney", "moneydemand", "unemployment", "wages", "currencysubstitution", "bondyield",
      "valueofstocks", "ChickEgg", "USDistLag"
    ),
    strucchange = c("PhillipsCurve", "GermanM1"), sandwich = "Investment", vars = "Canada"
  )
  Map(function(name, package) {
    table <- as.data.frame(get(utils::data(list = name, package = package, envir = environment())))
    x <- stats::na.omit(table[vapply(table, is.numeric, NA) & names(table) != "year"])
    x <- matrix(as.double(as.matrix(x)), nrow(x))
    x[, apply(utils::head(x, 0.7 * nrow(x)), 2, function(y) length(unique(y)) > 5)]
  }, unname(unlist(sets)), rep(names(sets), lengths(sets)))
}

short <- function() {
  yearly <- lapply(m3("YEARLY"), function(one) c(one$x, one$xx))
  panels <- lapply(split(yearly, rep(1:15, 4)), function(some) {
    unname(sapply(some, tail, min(lengths(some))))
  })
  sets <- list(
    "Economic panels" = economic_panels(), "M3 in fours" = panels, "M3 one by one" = yearly
  )
  lapply(names(sets), function(set) {
    data.frame(set, series = names(sets[[set]]), ratio = vapply(sets[[set]], short_ratio, 0))
  })
}

# HAR regresses the value some days ahead on the means of the last day, week and month.
har_errors <- function(y, train, step) {
  held <- zoo::na.locf(y, na.rm = FALSE)
  means <- cbind(1, sapply(c(1, 5, 22), function(k) stats::filter(held, rep(1 / k, k), sides = 1)))
  past <- which(complete.cases(means[seq_len(train - step), ], y[(1 + step):train]))
  slopes <- qr.coef(qr(means[past, ]), y[past + step])
  later <- train:(length(y) - step)
  y[later + step] - means[later, ] %*% slopes
}

volatility <- function() unlist(lapply(c(0.5, 0.7), volatility_after), recursive = FALSE)

# Each model is fitted to this share of the days.
volatility_after <- function(share) {
  panel <- get(load(file.path(Sys.getenv("FOGS_DATA"), "series", "oxfordman_wide_rv.rda")))
  x <- log(as.matrix(panel[-1]))
  x[!is.finite(x)] <- NA
  train <- round(share * nrow(x))
  steps <- c(1, 5, 22)
  rolled <- function(model, y) {
    found <- fogs_rolling(model, 22, y, origins = train:NROW(y))
    tapply(found$error^2, found$step, mean, na.rm = TRUE)[steps]
  }
  alone <- function(score) rowMeans(apply(x, 2, score))
  squares <- list(
    HAR = alone(function(y) {
      vapply(steps, function(step) mean(har_errors(y, train, step)^2, na.rm = TRUE), 0)
    }),
    # arfima() takes no gaps, so it is fitted to the days that have a value.
    arfima = alone(function(y) {
      known <- as.vector(na.omit(y[1:train]))
      fit <- forecast::arfima(known)
      terms <- lapply(list(ar = fit$ar, ma = -fit$ma), function(part) if (length(part)) t(part))
      rolled(folti(fit$d, 0, mean = mean(known), ar = terms$ar, ma = terms$ma), y)
    }),
    "fogs on each index" = alone(function(y) rolled(fogs_fit(y[1:train]), y)),
    "fogs on all" = rolled(fogs_fit(x[1:train, ]), x)
  )
  lapply(names(squares), function(method) {
    data.frame(share, method, step = steps, mse = squares[[method]])
  })
}

# The true model gives the chance that each interval holds the future value.
coverage <- function() {
  pair <- folti(c(0.9, 0.4), diag(c(-0.02, -0.1)), cor = matrix(c(1, 0.5, 0.5, 1), 2))
  cases <- list(
    "Random walk" = list(folti(1, 0), 100), "Random walk" = list(folti(1, 0), 300),
    "Walk with drift" = list(folti(1, 0, drift = 0.3), 100),
    "AR(1) of 0.8" = list(folti(0, 0.8), 100), "Order 0.4" = list(folti(0.4, 0), 100),
    "Order 0.8" = list(folti(0.8, -0.1), 300),
    "Sensor noise" = list(folti(0.7, -0.05, sensor_sd = 1), 500),
    "Last 20 missing in one of two channels" = list(pair, 500)
  )
  steps <- c(1, 5, 20, 50)
  Map(function(case, name) {
    set.seed(7)
    chances <- replicate(if (length(case[[1]]$alpha) > 1) 60 else 150, {
      x <- folti_simulate(case[[1]], case[[2]] - 1)
      if (ncol(x) > 1) x[nrow(x) - 0:19, 1] <- NA
      truth <- predict(case[[1]], 50, x)
      found <- predict(fogs_fit(x), 50)
      pnorm(found$upper, truth$pred, truth$se)[steps] -
        pnorm(found$lower, truth$pred, truth$se)[steps]
    })
    data.frame(case = name, rows = case[[2]], step = steps, coverage = rowMeans(chances))
  }, cases, names(cases))
}

if (sys.nframe() == 0) {
  source("inst/studies/common.R")
  parts <- list(seasons = seasons, short = short, volatility = volatility, coverage = coverage)
  for (name in if (length(commandArgs(TRUE)) > 0) commandArgs(TRUE) else names(parts)) {
    store(paste0("forecasts_", name), parts[[name]]())
  }
}
