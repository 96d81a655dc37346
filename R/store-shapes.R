# The shapes that stored fields must have, so that no edit leads to a crash or an obscure error.
# Fields that no table names are not looked at.

#' One row of a table of shapes
#'
#' @param type String, a name in `field_types`.
#' @param ... The field's length, or its dimensions: each a number or the name of a size.
#' @param optional Flag: may the field be absent?
#' @return A function of the field's value and a named numeric vector of sizes, which gives a flag.
#' @noRd
field_shape <- function(type, ..., optional = FALSE) {
  is_type <- field_types[[type]]
  extents <- c(...)
  rank <- length(extents)
  named <- is.character(extents)
  measure <- if (rank > 1) dim else length
  function(value, sizes) {
    if (is.null(value)) {
      return(optional)
    }
    found <- measure(value)
    is_type(value) &&
      (rank == 0 || (length(found) == rank && all(found == if (named) sizes[extents] else extents)))
  }
}

field_types <- list(
  count = function(value) {
    is.numeric(value) && !anyNA(value) && all(value >= 0 & value < 2^53 & value == round(value))
  },
  amount = function(value) is.numeric(value) && !anyNA(value) && all(value >= 0),
  finite = function(value) is.double(value) && all(is.finite(value)),
  double = is.double,
  flag = function(value) is.logical(value) && !anyNA(value),
  text = is.character,
  time = function(value) typeof(value) %in% c("double", "integer"),
  list = is.list,
  spikes = function(value) {
    is.data.frame(value) && identical(names(value), c("trial", "row", "channel")) &&
      all(lengths(value) == nrow(value), vapply(value, field_types$count, NA)) &&
      all(unlist(value) >= 1)
  },
  arguments = function(value) {
    is_choice <- function(name, choices) {
      is.character(value[[name]]) && isTRUE(value[[name]] %in% choices)
    }
    is.list(value) && is_choice("method", c("gs", "bs", "wt")) &&
      is_choice("preset", c("default", "paper")) && !anyDuplicated(names(value))
  }
)

fit_shapes <- list(
  arguments = field_shape("arguments"), cor = field_shape("finite", "n", "n"),
  rows = field_shape("count", "trials"), shrink = field_shape("amount", 1),
  lags = field_shape("count", 1), nobs = field_shape("amount", 1),
  data = field_shape("list", "trials", optional = TRUE),
  inputs = field_shape("list", "trials", optional = TRUE),
  offsets = field_shape("finite", "trials", "n", optional = TRUE),
  offset_prior = field_shape("finite", "n", "n", optional = TRUE),
  probability = field_shape("double", "n", "n", optional = TRUE),
  band = field_shape("amount", 2, optional = TRUE),
  refinement = field_shape("flag", 4, optional = TRUE),
  spikes = field_shape("spikes", optional = TRUE),
  channels = list(
    dispersion = field_shape("amount", "n", optional = TRUE),
    order_se = field_shape("amount", "n", optional = TRUE),
    equations = field_shape("amount", "n"), missing = field_shape("count", "n"),
    rss = field_shape("amount", "n"), parameters = field_shape("finite", "n"),
    start_up = field_shape("flag", "n"), first_dropped = field_shape("flag", "n"),
    constant = field_shape("flag", "n"), dependent = field_shape("flag", "n"),
    rival = field_shape("double", "n"), rival_deviance = field_shape("double", "n")
  )
)

series_shapes <- list(
  values = field_shape("double", "rows", "n"), names = field_shape("text", "n", optional = TRUE),
  time = field_shape("time", "rows", optional = TRUE),
  frame = list(kind = field_shape("text", 1), attributes = field_shape("list", optional = TRUE))
)

stream_shapes <- list(
  arguments = field_shape("arguments"), rows = field_shape("count", 1),
  channels = field_shape("count", 1, optional = TRUE)
)

# A stream gets these with its first rows. The core checks the inside of `state`.
started_stream_shapes <- list(
  values = field_shape("double", "buffer", "n"), names = field_shape("text", "n", optional = TRUE),
  inputs = field_shape("double", "buffer", "m", optional = TRUE),
  input_names = field_shape("text", "m", optional = TRUE),
  time = field_shape("double", "buffer", "one", optional = TRUE),
  clock = field_shape("time", 0, optional = TRUE), missing = field_shape("count", "n"),
  skipped = field_shape("count", 1), filled = field_shape("count", 1),
  dropped = field_shape("count", 1), begin = field_shape("count", 1),
  state = list(moments = field_shape("list")), frame = series_shapes$frame
)

# Users may edit the values of windowed fits, and add columns to `nmse`.
window_shapes <- list(
  arguments = field_shape("arguments"), shape = field_shape("count", 3),
  alpha = field_shape("double", "windows", "n"), sigma = field_shape("double", "windows", "n"),
  A = field_shape("double", "n", "n", "windows"), time = field_shape("time", "windows"),
  reason = field_shape("text", "windows"),
  features = function(value, sizes) {
    is.null(value) || (is.double(value) && identical(nrow(value), as.integer(sizes[["windows"]])))
  },
  nmse = list(
    train = field_shape("double", "windows"), test = field_shape("double", "windows"),
    last_value = field_shape("double", "windows")
  )
)

#' Which fields have the shapes of a table?
#'
#' @param object A list.
#' @param shapes Named list of results of `field_shape()`, or of such lists for nested fields.
#' @param sizes Named numeric vector.
#' @return A logical vector, named as `shapes`.
#' @noRd
have_shapes <- function(object, shapes, sizes = NULL) {
  fields <- names(shapes)
  intact <- logical(length(fields))
  for (k in seq_along(fields)) {
    value <- .subset2(object, fields[k])
    shape <- shapes[[k]]
    intact[k] <- if (is.list(shape)) {
      is.list(value) && all(have_shapes(value, shape, sizes))
    } else {
      shape(value, sizes)
    }
  }
  names(intact) <- fields
  intact
}
