# Five measured plants: the output, the inputs, and how many first rows are fitted.
# vignette("plants") says where the files come from.
plant_records <- function(folder) {
  read <- function(name, ...) as.matrix(utils::read.table(file.path(folder, name), ...))
  plant <- function(data, output, inputs, train) {
    list(y = unname(data[, output]), u = data[, inputs, drop = FALSE], train = train)
  }
  battery <- read("battery.csv", sep = ",", header = TRUE)[1:7000, ]
  list(
    heating = plant(read("heating_system.dat"), 3, 2, 400),
    exchanger = plant(read("exchanger.dat"), 3, 2, 3000),
    wall = plant(read("thermic_res_wall.dat"), 3, 1:2, 1000),
    tclab = plant(read("tclab_step.csv", sep = ","), 3, 2, 380),
    battery = plant(battery, "V", c("I", "Ah"), 4000)
  )
}
