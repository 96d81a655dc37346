// FO-BS: each order by bisection, with the difference cut after some lags.
#pragma once

#include "estimate/sample.h"

namespace fogs {

Estimate fit_by(const Bisection& method, const Sample& sample, const Settings& settings,
                Workers& workers);

}  // namespace fogs
