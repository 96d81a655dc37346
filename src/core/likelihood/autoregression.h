// One channel's autoregression, which whitens it without any claim about its memory.
#pragma once

#include "base/linalg.h"

namespace fogs {

// The coefficients of x[s] = ar[0] x[s - 1] + ... + noise, by Burg's method, which keeps them
// stable. BIC chooses how many, up to `most`. x is centred, and may have missing values.
Vector fit_autoregression(const Vector& x, Index most);

// What to do in the rows whose lags include a missing value.
enum class AfterGap { kMissing, kPredicted };

// x[s] - ar[0] x[s - 1] - ...; missing where x[s] is, and in the first rows.
Vector autoregression_errors(const Vector& x, const Vector& ar, AfterGap rule = AfterGap::kMissing);

// Are all roots of 1 - ar[0] z - ar[1] z^2 - ... outside the unit circle?
bool is_stationary(Vector ar);

// x with zeros for its missing values.
Vector or_zero(const Vector& x);

// x less the mean of its known values.
Vector centred(const Vector& x);

}  // namespace fogs
