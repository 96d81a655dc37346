// Measures of directed influence at one frequency. ?folti_directed has their formulas.
#pragma once

#include <cstdint>

#include "model/model.h"

namespace fogs {

enum class Measure : std::uint8_t { kGranger, kPdc, kGeneralisedPdc, kDtf };

class DirectedMeasure {
 public:
  DirectedMeasure(const NoisyModel& system, Measure measure);

  // To by from, at a frequency from 0 to pi.
  Matrix at(double frequency) const;

 private:
  Measure measure_;
  Vector units_;  // the noise's deviations, or 1 where there is none
  Model model_;   // in those units
  Matrix correlation_;
  Vector unshared_;  // the variance of each channel's noise, given that of the others
};

}  // namespace fogs
