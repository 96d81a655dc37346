// The first look at the data, through each channel's autoregression, which assumes nothing of its
// memory. It takes out lines and spikes, and finds the band and the likeliest shift.
#pragma once

#include <vector>

#include "estimate/band.h"
#include "estimate/record.h"
#include "estimate/settings.h"

namespace fogs {

struct Spike {
  Index row, channel;  // in the record
};

struct Screening {
  Vector frequencies;         // of the lines
  std::vector<Matrix> waves;  // for each trial, as in Levels
  std::vector<Spike> spikes;
  Band band;
  std::vector<Index> shift_rows;  // for each channel; 0 for none

  // The autoregressions of the cleaned channels, their errors, and the transform of those.
  Matrix ar, errors;
  Periodogram transform;

  bool changed_data() const { return frequencies.size() > 0 || !spikes.empty(); }
};

// Subtracts the lines from the record, and makes its spikes missing.
Screening screen(Record& record, const Refining& wanted, Workers& workers);

// The `shift_rows` of one trial, without the rest of its screening.
std::vector<Index> likeliest_shifts(const Record& record);

// The channels' own periodograms: those of their errors, over |1 - ar_1 z - ...|^2.
Matrix raw_power(const Periodogram& transform, const Matrix& ar);

// The rows of a matrix, from vectors of any lengths; zeros fill the shorter ones.
Matrix padded_rows(const std::vector<Vector>& rows);

// Leaves out the frequencies of lines, from which fitting them has taken the noise too.
void leave_out_lines(Periodogram& transform, const Vector& frequencies);

}  // namespace fogs
