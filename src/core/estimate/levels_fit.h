// A model's mean, drift, trend and shift, by generalised least squares given its dynamics.
#pragma once

#include "estimate/record.h"
#include "model/model.h"

namespace fogs {

// A channel's line by ordinary least squares, and the share of its variance that it explains.
struct StraightLine {
  double slope, share;
};
StraightLine straight_line(const Eigen::Ref<const Vector>& x);

struct TrendFit {
  double trend = 0, precision = 0;  // the slope, and the inverse of its variance
  double shift = 0;
};

// Of one channel, through its own row of the model; its coupling counts as noise. `shift_row` is 0
// for no shift.
TrendFit fit_trend(const Model& model, const Record& record, Index channel, Index shift_row,
                   bool with_trend, Workers& workers);

// Sets the mean and drift as the one-pass fit does: the mean is the sample mean, unless the level
// that the memory starts from differs clearly. A `filtered` record has lost that level. Returns the
// equations' errors then.
Matrix fit_mean(Model& model, const Record& record, const Matrix& offsets, Index first_equation,
                double forget, bool filtered, Workers& workers);

}  // namespace fogs
