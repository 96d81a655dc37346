// Measures of directed influence at one frequency. ?folti_directed has their formulas.
#pragma once

#include <cstdint>

#include "base/workers.h"
#include "model/model.h"

namespace fogs {

enum class Measure : std::uint8_t { kGranger, kPdc, kGeneralisedPdc, kDtf };

class DirectedMeasure {
 public:
  DirectedMeasure(const NoisyModel& system, Measure measure);

  // A column for each frequency from 0 to pi, which holds the matrix of to by from. `tolerance` is
  // as in granger.h.
  Matrix at(const Vector& frequencies, double tolerance, Workers& workers) const;

 private:
  Matrix at(double frequency) const;

  Measure measure_;
  Vector units_;                    // the noise's deviations, or 1 where there is none
  Model model_;                     // in those units
  Matrix correlation_, precision_;  // of the noise, and its inverse
};

}  // namespace fogs
