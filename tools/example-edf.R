# Writes inst/extdata/simulated.edf, the file of the help pages' examples: 30 seconds of three
# simulated channels at 100 Hz, a slow one, and two annotations. Needs fogs installed.
source("tests/testthat/helper-edf.R")
set.seed(1)
coupling <- matrix(c(-0.2, 0.1, 0, 0, -0.3, 0.15, 0, 0, -0.1), 3)
x <- fogs::folti_simulate(fogs::folti(c(Fz = 0.4, Cz = 0.6, Pz = 0.8), coupling), 2999)
notes <- character(30)
notes[c(6, 21)] <- c("\001+5\02510\024eyes closed\024", "\001+20.5\024tone\024")
write_edf(
  cbind(round(50 * x), Pulse = round(620 + 30 * sin(1:3000 / 4))), "inst/extdata/simulated.edf",
  rates = c(100, 100, 100, 1), onsets = 0:29, notes = notes, unit = c("uV", "uV", "uV", "bpm"),
  reserved = "EDF+C"
)
