#' EEG during mental arithmetic
#'
#' Reads the 19 scalp channels of one recording of the paper's data set, at 500 Hz in microvolts.
#' A file that is not in `dir` is downloaded there (1 to 4 MB), checked against the published
#' SHA-256 sums, and only then given its name. The option `fogs.eegmat_url` names a mirror.
#'
#' The data set is "EEG During Mental Arithmetic Tasks" 1.0.0 on PhysioNet,
#' <https://physionet.org/content/eegmat/1.0.0/>, under the Open Data Commons Attribution License
#' 1.0. Cite it when you use it.
#'
#' @param subject Whole number from 0 to 35.
#' @param condition `"task"` or `"rest"`.
#' @param dir String, the folder of files such as `Subject00_2.edf`. The default is in R's cache.
#' @param trim Flag: drop the two seconds of padding that end every file? A task then has just its
#'   first minute. The paper's figures use `trim = FALSE`.
#' @return A multivariate `ts` with 19 channels.
#' @references Zyma I, Tukaev S, Seleznov I, Kiyono K, Popov A, Chernykh M, Shpenkov O (2019).
#'   Electroencephalograms during mental arithmetic task performance. *Data* 4(1), 14.
#' @examples
#' \dontrun{
#' plot(fogs_fit(eegmat_read(0)))
#' }
#' @export
eegmat_read <- function(subject, condition = c("task", "rest"),
                        dir = file.path(tools::R_user_dir("fogs", "cache"), "eegmat"),
                        trim = TRUE) {
  subject <- check_count(subject, "subject", 0, 35)
  task <- check_choice(condition, "condition", c("task", "rest")) == "task"
  trim <- check_flag(trim, "trim")
  if (!is.character(dir) || length(dir) != 1 || is.na(dir)) {
    abort("argument", "`dir` must name one folder, not ", describe(dir), ".")
  }
  path <- file.path(dir, sprintf("Subject%02d_%d.edf", subject, 1 + task))
  if (!file.exists(path)) eegmat_download(path)
  x <- read_edf(path, 1:19)
  if (!trim) {
    return(x)
  }
  rate <- stats::frequency(x)
  rows <- if (task) min(60 * rate, nrow(x)) else rows_before_padding(matrix(x, nrow(x)))
  stats::ts(x[seq_len(rows), , drop = FALSE], 0, frequency = rate)
}

#' The number of rows before the padding
#'
#' The padding has two stages: one row held for a second, then a constant near zero. So every run of
#' equal rows at the end goes, with its first row, which is already a jump away from the signal.
#'
#' @param x Numeric matrix.
#' @return A whole number, at least 1.
#' @noRd
rows_before_padding <- function(x) {
  repeats <- rowSums(diff(x) != 0) == 0
  max(1, which(!c(FALSE, repeats) & !c(repeats, FALSE)))
}

#' Download one file of the data set
#'
#' @param path String, where it goes.
#' @noRd
eegmat_download <- function(path) {
  need_package("digest", "Checking a download")
  dir.create(dirname(path), showWarnings = FALSE, recursive = TRUE)
  partial <- tempfile("partial", dirname(path))
  # R's timeout bounds the whole transfer, and its default of a minute is too short for a slow line.
  before <- options(timeout = max(3600, getOption("timeout")))
  on.exit({
    options(before)
    unlink(partial)
  })
  if (!suppressWarnings(file.create(partial))) {
    abort(
      "file", "Cannot write to the folder ", enumerate(dirname(path)), ". Choose another `dir`."
    )
  }
  source <- getOption("fogs.eegmat_url", "https://physionet.org/files/eegmat/1.0.0")
  fetch <- function(name) {
    url <- paste0(sub("/$", "", source), "/", name)
    status <- tryCatch(
      utils::download.file(url, partial, mode = "wb", quiet = TRUE),
      error = conditionMessage, warning = conditionMessage
    )
    if (status != 0) {
      abort(
        "download", "Cannot download ", url, ": ", if (is.numeric(status)) "status ", status,
        ". If you are offline, put ", basename(path), " in ", enumerate(dirname(path)),
        " by other means."
      )
    }
    partial
  }
  sums <- readLines(fetch("SHA256SUMS.txt"), warn = FALSE)
  found <- digest::digest(file = fetch(basename(path)), algo = "sha256")
  if (!any(startsWith(sums, found) & endsWith(sums, basename(path)))) {
    abort("download", basename(path), " arrived with a wrong checksum and was not kept. Try again.")
  }
  if (!suppressWarnings(file.rename(partial, path))) {
    abort(
      "file", "Cannot store the download as ", enumerate(path), ". Remove what has that name, or ",
      "choose another `dir`."
    )
  }
}
