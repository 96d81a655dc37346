#' Plot a model or fit
#'
#' Look at the spectrum first. An order describes the slope of the spectrum, so it can be trusted
#' only as far as the model's curve follows the data's, within the band that was fitted.
#'
#' | Panel | What it shows |
#' |---|---|
#' | `"spectrum"` | The model's spectrum over the data's, which has a 95% ribbon |
#' | `"misfit"` | The data's spectrum over the model's in decibels, by channel and frequency |
#' | `"orders"` | Each order with its 95% interval, drawn thin where the data rules orders out |
#' | `"profile"` | The deviance of each order: see [profile.folti_fit()] |
#' | `"coupling"` | `A` between channels, each in units of its noise; `A[i, i]` if there is none |
#' | `"graph"` | [folti_edges()] as arrows: red if positive, blue if negative, wider if stronger |
#' | `"fitted"` | One-step predictions over the data of the last trial |
#' | `"run"` | For a fit with inputs, the free run of [fogs_validate()] over that data |
#' | `"inputs"` | Its first four inputs |
#'
#' A model has no data, and a stream's fit has no rows, so they lack the panels that need those.
#'
#' Spectra are one-sided densities, whose area is the variance. The data's is that of
#' [folti_spectrum()], but from segments of half the length, up to 8,192 rows, and averaged over
#' neighbouring frequencies. A ribbon that is wide at low frequencies means that the record says
#' little there. In a map of over 200 couplings, the largest 1% share the darkest colour.
#'
#' @param x A model or fit.
#' @param which Character vector of panels, or `NULL` for a selection that suits the number of
#'   channels. With inputs that has `"run"` in place of `"fitted"`, which makes any model of a slow
#'   plant look perfect.
#' @param channels Character or numeric vector, the channels of `"spectrum"`, `"profile"`,
#'   `"fitted"` and `"run"`. `NULL` means the first channel for the last two, and all for the first
#'   two. Of more than four channels, these show the geometric mean and a map.
#' @param ... Not used.
#' @param rows Numeric vector, a stretch of the last trial for `"fitted"`, or `NULL` for the last
#'   200 rows. Long curves are thinned, and keep their peaks.
#' @return `x`, invisibly.
#' @seealso [autoplot.folti()] for the same in ggplot2.
#' @examples
#' fit <- fogs_fit(log(EuStockMarkets))
#' plot(fit)
#' plot(fit, "fitted", channels = c("DAX", "FTSE"), rows = 1:100)
#' @export
plot.folti <- function(x, which = NULL, channels = NULL, ..., rows = NULL) {
  model <- check_object(x, "x")
  which <- check_choices(which %||% usual_panels(model, channels), "which", allowed_panels(model))
  draw_panels(model_panels(model, which, channels, rows))
  invisible(x)
}

#' The panels that a model has
#'
#' @param model A checked model or fit.
#' @return A character vector.
#' @noRd
allowed_panels <- function(model) {
  c(
    "spectrum", "orders", "coupling", "graph", if (inherits(model, "folti_fit")) "profile",
    if (!is.null(fit_data(model))) c("misfit", "fitted"),
    if (!is.null(model[["inputs"]])) c("run", "inputs")
  )
}

#' The panels that a plot has by default
#'
#' @param model A checked model or fit.
#' @param channels The user's value.
#' @return A character vector.
#' @noRd
usual_panels <- function(model, channels) {
  n <- length(model$alpha)
  allowed <- allowed_panels(model)
  many <- is.null(channels) && n > few_channels
  single <- n == 1 && "profile" %in% allowed
  estimates <- c(if (single) "profile" else "orders", if (n > 1) "coupling")
  if ("run" %in% allowed) {
    return(c("run", "inputs", if (n == 1) "spectrum", estimates))
  }
  intersect(c("spectrum", if (many) "misfit", estimates, if (n == 1) "fitted"), allowed)
}

#' The panels of a model
#'
#' @param model A checked model or fit.
#' @param which Character vector of allowed panels.
#' @param channels,rows The user's values.
#' @return A result of `laid_out()`.
#' @noRd
model_panels <- function(model, which, channels = NULL, rows = NULL) {
  labels <- channel_labels(model)
  check_channels(channels, labels)
  # Several panels need each of these, and many plots none.
  delayedAssign("spectra", compared_spectra(model))
  delayedAssign("profile", if (inherits(model, "folti_fit")) stats::profile(model))
  delayedAssign("record", last_run(model))
  delayedAssign("traced", shown_channels(channels %||% 1, labels))
  groups <- lapply(which, function(panel) {
    switch(panel,
      spectrum = spectrum_panels(spectra, channels),
      misfit = list(misfit_panel(spectra)),
      orders = list(orders_panel(model, profile)),
      profile = list(profile_panel(profile, channels)),
      coupling = list(coupling_panel(model)),
      graph = list(graph_panel(model)),
      fitted = fitted_panels(model, traced, rows),
      run = run_panels(record, traced),
      inputs = list(inputs_panel(record))
    )
  })
  panels <- unlist(groups, recursive = FALSE)
  first <- length(groups[[1]])
  rest <- length(panels) - first
  if (all(which %in% c("fitted", "run", "inputs"))) {
    laid_out(panels, ceiling(length(panels) / 4))
  } else if (first %in% 2:4 && rest %in% 1:4) {
    laid_out(panels, rows = c(first, rest))
  } else {
    laid_out(panels)
  }
}

#' The orders with their intervals
#'
#' @param model A checked model or fit.
#' @param profile Its `profile()`, or `NULL`.
#' @return A panel.
#' @noRd
orders_panel <- function(model, profile) {
  ends <- if (!is.null(profile)) set_hulls(profile$sets, model$alpha)
  interval_panel(
    channel_labels(model), model$alpha, ends$lower, ends$upper, profile$sets,
    title = paste0("Orders", if (!is.null(profile)) ", with 95% intervals"), xlab = "Order",
    vlines = 0:1
  )
}

#' The coupling between channels, or failing that each channel's own first lag
#'
#' @param model A checked model or fit.
#' @return A panel.
#' @noRd
coupling_panel <- function(model) {
  labels <- channel_labels(model)
  coupling <- in_noise_units(model)$A
  if (all(coupling[row(coupling) != col(coupling)] == 0)) {
    title <- if (length(labels) > 1) "A is diagonal: no coupling" else "The channel's own lag"
    return(interval_panel(labels, diag(coupling), title = title, xlab = "A[i, i]", vlines = 0))
  }
  dimnames(coupling) <- list(labels, labels)
  between_panel(coupling, "Coupling", "A, in units of noise", signed = TRUE)
}

#' The deviance of the orders: curves for a few channels, and a map for many
#'
#' @param profile A result of `profile()`.
#' @param channels The user's value.
#' @return A panel.
#' @noRd
profile_panel <- function(profile, channels) {
  shown <- check_channels(channels, colnames(profile$alpha))
  labels <- colnames(profile$alpha)[shown]
  alpha <- profile$alpha[, shown, drop = FALSE]
  deviance <- pmax(profile$deviance[, shown, drop = FALSE], 0)
  cutoff <- mean(profile$cutoff[shown])
  top <- 4 * cutoff
  # The axis leaves out the orders that no channel comes near.
  near <- which(deviance < top, arr.ind = TRUE)
  beside <- function(step) alpha[cbind(pmin(pmax(near[, 1] + step, 1), nrow(alpha)), near[, 2])]
  ends <- range(beside(-1), beside(1), profile$estimate[shown])
  if (length(shown) <= if (is.null(channels)) few_channels else length(line_colours)) {
    curves <- lapply(seq_along(shown), function(k) {
      new_curve(alpha[, k], deviance[, k], if (length(shown) > 1) labels[k], line_colours[k])
    })
    estimates <- lapply(seq_along(shown), function(k) {
      at <- which.min(abs(alpha[, k] - profile$estimate[shown[k]]))
      new_curve(alpha[at, k], min(deviance[at, k], top), colour = line_colours[k], width = 2.2)
    })
    return(curve_panel(
      c(curves, estimates), paste0("Profile likelihood, with the ", 100 * profile$level, "% limit"),
      "Order", "Deviance", xlim = ends, ylim = c(0, top), hlines = cutoff
    ))
  }
  if (ends[1] == ends[2]) ends <- ends + c(-0.5, 0.5)
  grid <- seq(ends[1], ends[2], length.out = 401)[c(FALSE, TRUE)]
  values <- vapply(seq_along(shown), function(k) {
    if (all(alpha[, k] == alpha[1, k])) {
      return(NA * grid)
    }
    stats::approx(alpha[, k], deviance[, k], grid, ties = min)$y
  }, grid)
  map_panel(
    t(values), labels, "Deviance", c(0, top), "distance", ends,
    marks = profile$estimate[shown], title = "Profile likelihood, and estimates", xlab = "Order"
  )
}

#' One-step predictions over the data of the last trial
#'
#' @param fit A checked fit with data.
#' @param channels Integer vector; each gets a panel.
#' @param rows The user's value.
#' @return A list of panels.
#' @noRd
fitted_panels <- function(fit, channels, rows) {
  last <- length(fit$data)
  series <- fit$data[[last]]
  count <- nrow(series$values)
  rows <- if (is.null(rows)) {
    seq(max(count - 199, 1), count)
  } else {
    # The series has rows of its own for holes in time, and none for empty rows at its ends.
    places <- stats::na.omit(placed_rows(series, rows, "rows"))
    if (length(places) == 0) abort("argument", "All `rows` are empty. Choose others.")
    min(places):max(places)
  }
  fitted <- one_step(fit, TRUE)[[last]]
  time <- series_time(series, rows)
  part <- if (length(rows) < count) {
    paste0(", ", format_count(length(rows)), " of ", counted(count, "row"))
  }
  lapply(channels, function(i) {
    curve_panel(
      data_and_model(
        time, column_of(series$values, i)[rows], fitted[rows, i], "One-step prediction"
      ),
      paste0(channel_titles(channel_labels(fit), "The series")[i], part), time_label(series)
    )
  })
}

#' The curves of some data and of a model's values for it
#'
#' @param x Vector.
#' @param data,model Numeric vectors, or `NULL`.
#' @param name String that names the latter.
#' @return A list of curves.
#' @noRd
data_and_model <- function(x, data, model, name = "Model") {
  # Points show the data even where the model's line covers it.
  type <- if (length(x) <= 500) "o" else "l"
  list(
    if (!is.null(data)) new_curve(x, data, "Data", plot_colours$guide, width = 1.1, type = type),
    if (!is.null(model)) new_curve(x, model, name, width = 1.2)
  )
}
