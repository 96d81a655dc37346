# The presets, checked once when the package is built. That saves a sixth of a small fit's time.
presets <- list(default = fogs_control("default"), paper = fogs_control("paper"))
