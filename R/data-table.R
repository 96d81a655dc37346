#' Split the user's table into numeric channels, a time index and the way back
#'
#' @param x The user's vector, matrix, data frame, `ts`, `zoo` or `xts`.
#' @param arg String, the argument's name.
#' @param names Character vector of the channels to take, or `NULL` for all.
#' @param timing A result of `check_timing()`.
#' @param inputs Flag: are these inputs? Their logical and numeric columns are all inputs, but for
#'   those in `timing$time`.
#' @return A list of `values` (a double matrix, the user's own where possible), `names`, `time` (a
#'   value for each row, or `NULL`) and `frame`: the table's `kind` and `attributes`, the positions
#'   `columns` of the channels, the other columns as `carried`, the `timing`, and the time's `index`
#'   from `table_time()`.
#' @noRd
as_table <- function(x, arg, names = NULL, timing = NULL, inputs = FALSE) {
  kind <- table_kind(x, arg, inputs)
  if (inherits(x, "tbl_ts")) {
    if (is.null(timing$time)) timing$time <- as.vector(attr(x, "index"))
    x <- without_key(x, arg)
  }
  if (kind == "frame") x <- flatten_columns(x)
  labels <- column_labels(x)
  check_time_columns(timing$time, labels, kind, arg)
  times <- if (!is.null(labels)) time_columns(x, labels, names, timing$time, inputs, arg)
  carried <- as.integer(base::names(times))
  if (kind == "frame") {
    carried <- union(carried, which(vapply(x, is_blank, NA) & !labels %in% names))
  }
  columns <- seq_len(NCOL(x))
  if (length(carried) > 0) columns <- columns[-carried]
  if (!is.null(labels)) columns <- match_channels(columns, labels, names, arg)
  if (length(columns) == 0) {
    abort("data", "`", arg, "` has no column to fit besides its time. Give numeric columns.")
  }
  if (length(columns) + length(carried) < NCOL(x)) {
    return(as_table(x[, sort(c(columns, carried)), drop = FALSE], arg, names, timing, inputs))
  }
  frame <- list(
    kind = kind, attributes = attributes(x), columns = columns,
    carried = lapply(stats::setNames(nm = carried), column_of, x = x)
  )
  if (kind == "frame") frame$attributes$row.names <- .row_names_info(x, 0L)
  values <- channel_values(x, columns, labels, arg, inputs)
  timed <- table_time(x, kind, times, labels, timing, arg)
  frame$timing <- timing
  frame$index <- timed$index
  check_ts_step(frame, arg)
  list(values = values, names = labels[columns], time = timed$time, frame = frame)
}

#' Refuse a `time` that names no column, or one beside the object's own index
#'
#' @param time The user's checked `time`.
#' @param labels,kind Results of `column_labels()` and `table_kind()`.
#' @param arg String, the argument's name.
#' @noRd
check_time_columns <- function(time, labels, kind, arg) {
  if (is.character(time) && !kind %in% c("frame", "plain")) {
    abort("time", "`", arg, "` has an index of its own. Leave out `time`, or give a data frame.")
  }
  if (is.character(time) && !all(time %in% labels)) {
    abort(
      "time", "`time` names ", enumerate(setdiff(time, labels)), ", but `", arg, "` has ",
      if (is.null(labels)) "no column names" else enumerate(labels, 30), ". Correct the name."
    )
  }
}

#' The kind of a table
#'
#' @param x,arg,inputs As in `as_table()`.
#' @return `"frame"`, `"xts"`, `"zoo"`, `"ts"` or `"plain"`.
#' @noRd
table_kind <- function(x, arg, inputs) {
  kinds <- c(frame = "data.frame", xts = "xts", zoo = "zoo", ts = "ts")
  kind <- c(names(kinds)[inherits(x, kinds, which = TRUE) > 0], "plain")[1]
  if (kind %in% c("xts", "zoo")) need_package(kind, paste0("Reading `", arg, "`"))
  if (kind != "frame" && !(holds_numbers(x, inputs) && length(dim(x)) <= 2)) {
    remedy <- if (is.character(x) && is.null(dim(x))) {
      "Give the values themselves. Read a file first, with read.csv() or read_edf()."
    } else if (is.character(x)) {
      "If a date column turned the numbers to text, give the data frame itself."
    } else {
      "Put time in rows and channels in columns."
    }
    abort(
      "data", "`", arg, "` must be a numeric vector, matrix, data frame or time series, not ",
      describe(x), ". ", remedy
    )
  }
  if (NROW(x) == 0 || NCOL(x) == 0) abort("data", "`", arg, "` is empty. Give it rows and columns.")
  kind
}

#' Does a vector or array hold plain numbers?
#'
#' @param x Any object.
#' @param inputs As in `as_table()`.
#' @return A flag.
#' @noRd
holds_numbers <- function(x, inputs) {
  (is.numeric(x) && !inherits(x, "integer64")) || (is.logical(x) && (inputs || all(is.na(x))))
}

#' Is this the column that a stray separator leaves in a file?
#'
#' @param column A column of a data frame.
#' @return A flag.
#' @noRd
is_blank <- function(column) is.logical(column) && all(is.na(column))

#' A tsibble of one series, without the columns that name it
#'
#' @param x A tsibble.
#' @param arg String, the argument's name.
#' @return A tibble.
#' @noRd
without_key <- function(x, arg) {
  key <- attr(x, "key")
  columns <- setdiff(names(key), ".rows")
  if (NROW(key) > 1) {
    abort(
      "data", "`", arg, "` holds ", NROW(key), " series, by ", enumerate(columns), ". Make them ",
      "channels with tidyr::pivot_wider(), or fit each with fabletools::model() and FOGS()."
    )
  }
  class(x) <- c("tbl_df", "tbl", "data.frame")
  x[setdiff(names(x), columns)]
}

#' Spread the matrix columns of a data frame, such as `scale()` leaves
#'
#' @param x A data frame.
#' @return A plain data frame or tibble whose columns are vectors.
#' @noRd
flatten_columns <- function(x) {
  class(x) <- intersect(class(x), c("tbl_df", "tbl", "data.frame"))
  attributes(x)[setdiff(names(attributes(x)), c("names", "row.names", "class"))] <- NULL
  wide <- vapply(x, is.matrix, NA)
  if (!any(wide)) {
    return(x)
  }
  columns <- as.list(x)
  columns[wide] <- lapply(columns[wide], function(column) as.data.frame(unclass(column)))
  do.call(data.frame, c(columns, check.names = FALSE))
}

#' A distinct name for each column
#'
#' @param x A table.
#' @return A character vector, or `NULL`.
#' @noRd
column_labels <- function(x) {
  distinct_names(if (is.data.frame(x)) names(x) else if (is.matrix(x)) dimnames(x)[[2]])
}

#' One column, without its table's class
#'
#' @param x A table.
#' @param j Whole number.
#' @return A vector.
#' @noRd
column_of <- function(x, j) {
  if (is.data.frame(x)) x[[j]] else as.vector(.subset(x, seq_len(nrow(x)), j))
}

#' Find wanted channels among the columns
#'
#' @param columns Integer vector of the columns that may be channels.
#' @param labels Character vector, the names of all columns.
#' @param names,arg As in `as_table()`.
#' @return An integer vector of columns, in the order of `names`.
#' @noRd
match_channels <- function(columns, labels, names, arg) {
  found <- match(names, labels)
  automatic <- function(given) all(grepl("^(V|X|Series )[0-9]+$", given))
  if (all(is.na(found)) && (automatic(names) || automatic(labels[columns]))) {
    return(columns)
  }
  if (anyNA(found)) {
    abort(
      "channel", "`", arg, "` lacks the column ", enumerate(names[is.na(found)]), ". It has ",
      enumerate(labels), ". Use the same names, or none."
    )
  }
  found
}

#' The channels as a double matrix
#'
#' @param x,arg,inputs As in `as_table()`.
#' @param columns,labels As in `match_channels()`.
#' @return A double matrix, which may keep the attributes of `x`.
#' @noRd
channel_values <- function(x, columns, labels, arg, inputs) {
  rows <- NROW(x)
  if (is.data.frame(x)) {
    for (j in columns) if (!holds_numbers(x[[j]], inputs)) refuse_column(x[[j]], labels[j], arg)
    x <- unlist(unclass(x)[columns], use.names = FALSE)
  } else if (!identical(columns, seq_len(NCOL(x)))) {
    x <- as.vector(.subset(x, seq_len(rows), columns))
  }
  if (!is.double(x) || (is.object(x) && !inherits(x, "mts"))) x <- as.double(unclass(x))
  if (!is.matrix(x)) attributes(x) <- list(dim = c(rows, length(columns)))
  x
}

#' Say why a column is no channel, and what to do
#'
#' @param column A column of a data frame.
#' @param label,arg Strings, its name and the argument's.
#' @noRd
refuse_column <- function(column, label, arg) {
  subject <- paste0("Column ", enumerate(label), " of `", arg, "` ")
  if (!is.character(column) && !is.factor(column)) {
    abort(
      "column", subject, "is ", class(column)[1], ", not numeric. Leave it out, or convert it ",
      "with as.numeric()."
    )
  }
  text <- as_text(column)
  given <- which(!is.na(text))
  number <- !is.na(suppressWarnings(as.numeric(text[given])))
  row <- c(given[!number], given, 1)[1]
  most <- function(pattern) length(given) > 0 && mean(grepl(pattern, text[given])) > 0.5
  remedy <- if (most("[0-9][;\t|]|[0-9] +[-0-9.]+$")) {
    "The file has another separator: read it with read.csv2(), read.delim() or `sep =`."
  } else if (most("^[0-9]{1,4}[-/. ][0-9A-Za-z]+[-/. ][0-9]{2,4}|^[0-9]{4}.?[QMW][0-9]|^[0-9]+:")) {
    "If it is the time, convert it with as.Date() or as.POSIXct(), giving the `format`."
  } else if (most("^[-+]?[0-9.]*[0-9],[0-9]")) {
    "For decimal commas read the file with `dec = \",\"`; remove thousands separators with gsub()."
  } else if (length(unique(text)) > 4 && most("[0-9]") && !most("^[[:alpha:]]")) {
    paste(
      "These are numbers read as text: read the file with `na.strings` for marks of missing",
      "values and `skip` for title rows, or strip other characters and use as.numeric()."
    )
  } else {
    paste(
      "Leave it out. If it tells series or trials apart, spread the series into columns with",
      "reshape(), or make a list of trials with split(). For an input, use model.matrix()."
    )
  }
  abort("column", subject, "is text: row ", row, " has ", enumerate(column[row]), ". ", remedy)
}

#' Trimmed ASCII text, with blanks missing
#'
#' @param column Character vector or factor.
#' @return A character vector.
#' @noRd
as_text <- function(column) {
  text <- trimws(iconv(enc2utf8(as.character(column)), "UTF-8", "ASCII", sub = "?"))
  replace(text, !nzchar(text), NA)
}
