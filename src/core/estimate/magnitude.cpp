#include "estimate/magnitude.h"

#include "base/failure.h"
#include "estimate/constants.h"

namespace fogs {

void check_magnitudes(const Recording& recording, bool whole) {
  const auto check = [whole](const std::vector<Column>& columns, const char* fault) {
    for (std::size_t j = 0; j < columns.size(); ++j) {
      const double peak = columns[j].peak();
      if (peak > kLargestMagnitude || (whole && peak > 0 && peak < 1 / kLargestMagnitude)) {
        throw Failure(fault, static_cast<Index>(j));
      }
    }
  };
  check(recording.channels, "magnitude");
  check(recording.inputs, "input_magnitude");
}

void check_growth(const Recording& recording, const Vector& sigma) {
  for (Index i = 0; i < sigma.size(); ++i) {
    const Column& column = recording.channels[i];
    const double growth = column.growth();
    const bool lost = growth > kResolvableGrowth ||
                      (growth > kSuspectGrowth && sigma[i] < column.peak() / kResolvableGrowth);
    // A peak before the last tenth of the rows is an outlier, not growth.
    if (lost && column.peak_row() >= recording.rows - recording.rows / 10 - 2) {
      throw Failure("explosive", i);
    }
  }
}

}  // namespace fogs
