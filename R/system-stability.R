#' Is a system stable?
#'
#' As for an ARMA model, a system is stable if all roots of its autoregressive operator lie outside
#' the unit circle. Here that operator is
#' \deqn{\det(\mathrm{diag}((1 - z)^\alpha) - z A - z^2 A_2 - \dots),}{det(diag((1 - z)^alpha) - z A
#'   - z^2 A_2 - ...),}
#' and the condition is the paper's Assumption 1. The operator is no polynomial, so its roots are
#' not listed but counted, by following its phase around the circle, on a logarithmic scale near
#' `z = 1`. That finds even the root of `alpha = 0.05, A = 0.001`, which lies within 1e-60 of 1.
#'
#' A singular `A` puts a root at `z = 1` if the orders are positive. Such a system, a random walk
#' for one, does not explode, but it fails the assumption. A root within about 1e-8 radians of the
#' rest of the circle counts as on it.
#'
#' Fits of stationary data often have a root just inside the circle near 1, as a small order with a
#' positive `A[i, i]` does. It makes the model grow so slowly that no data of this length could show
#' it. So a fit of `N` rows counts as `stable` despite roots within `3 / N` of 1, and despite the
#' root at 1 of an uncoupled channel whose order is below 0.5. `strictly_stable` is the assumption
#' itself.
#'
#' @param model A model from [folti()], or a fit.
#' @param x A result of `folti_stability()`.
#' @param ... Not used.
#' @return A list of class `folti_stability`.
#'
#'   | Field | Meaning |
#'   |---|---|
#'   | `strictly_stable` | Is there no root inside or on the circle? |
#'   | `stable` | For a model the same; for a fit, the same without those roots near 1 |
#'   | `inside` | The number of roots inside the circle |
#'   | `slow` | How many of them lie within `1 / slow_rows` of `z = 1` |
#'   | `slow_rows` | 100,000 for a model; for a fit, a third of its longest trial |
#'   | `margin` | The least change in `A` that puts a root on the circle; negative if `inside` |
#'   | `frequency` | Where that root would lie, in cycles per row |
#'   | `path` | A data frame of that distance and the operator's phase, by frequency |
#'
#'   The margin is the operator norm of a complex change, with each channel in units of its noise.
#' @examples
#' folti_stability(folti(0.05, 0.001))
#' plot(folti_stability(fogs_fit(cbind(mdeaths, fdeaths))))
#' @export
folti_stability <- function(model) {
  fit <- inherits(model, "folti_fit") && field_shape("count")(model[["rows"]])
  near <- if (fit) min(constants$visible_growth / max(model$rows, 1), 0.1) else constants$slow_root
  model <- check_model(model)
  found <- unless_failed(core_stability(in_noise_units(model), near))
  strict <- found$inside == 0 && found$margin > 0
  uncoupled <- rowSums(model$A != 0) == 0
  harmless <- found$margin > 0 ||
    (found$frequency < near && all(model$alpha[uncoupled] < constants$stationary_order))
  structure(list(
    stable = strict || (fit && found$inside == found$slow && harmless),
    inside = as.integer(found$inside), slow = as.integer(found$slow),
    margin = if (found$inside > 0) -found$margin else found$margin,
    frequency = found$frequency / (2 * pi),
    path = list2DF(list(
      log10_frequency = (found$path[1, ] - log(2 * pi)) / log(10), distance = found$path[2, ],
      winding = found$path[3, ]
    )),
    strictly_stable = strict, slow_rows = 1 / near
  ), class = "folti_stability")
}

#' @rdname folti_stability
#' @export
print.folti_stability <- function(x, ...) {
  verdict <- if (x$strictly_stable) {
    paste0(
      "Stable: all roots of the AR operator lie outside the unit circle. ",
      "It would take a change of ", format_value(x$margin, 2), " in A to put one on it."
    )
  } else if (x$stable) {
    paste(
      "Stable as far as data of this length can show: the AR operator has a root at or very",
      "near 1, and all others lie outside the unit circle."
    )
  } else if (x$inside > 0) {
    paste0(
      "Unstable: ", counted(x$inside, "root"), " of the AR operator inside the unit circle",
      if (x$slow == x$inside) {
        paste(", but so near 1 that growth takes over", counted(round(x$slow_rows), "row"))
      } else {
        ", so the model explodes"
      }, "."
    )
  } else {
    paste0(
      "Not stable, but not explosive: the AR operator has a root on the unit circle, ",
      if (x$frequency == 0) {
        "at 1, as in ARIMA or ARFIMA."
      } else {
        paste0("at a period of ", format_value(1 / x$frequency), " rows.")
      }
    )
  }
  say(verdict)
  invisible(x)
}

#' @rdname folti_stability
#' @export
plot.folti_stability <- function(x, ...) {
  # The path reaches frequencies too small for a double, so the axis shows their exponents.
  depth <- -x$path$log10_frequency
  panel <- function(values, ...) {
    curve_panel(list(new_curve(depth, values)), xlab = "-log10(frequency)", ...)
  }
  draw_panels(list(
    panel(x$path$distance, title = "Distance from a root", ylab = "Least change in A", log = "xy"),
    panel(x$path$winding, title = "Phase of the determinant", ylab = "Half turns", log = "x")
  ))
  invisible(x)
}

#' Refuse a model that explodes
#'
#' @param model A checked model or fit.
#' @param what String: what it therefore lacks.
#' @param remedy String, a sentence.
#' @noRd
check_stationary <- function(model, what, remedy) {
  found <- folti_stability(model)
  inside <- found$inside
  if (inside > 0 && !found$stable) {
    abort(
      "unstable", "`model` is unstable, with ", counted(inside, "root"),
      " inside the unit circle, so it has no ", what, ". ", remedy
    )
  }
}
