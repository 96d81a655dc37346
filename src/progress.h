// Passes on to R how far a long computation has come.
#pragma once

#include <atomic>

#include "bindings.h"

namespace fogs {

class Progress {
 public:
  // `tick` is NULL, or an R function of the number of steps done since its last call.
  explicit Progress(SEXP tick) : tick_(tick) {}

  // Any thread may add to this.
  std::atomic<Index>& done() { return done_; }

  // Only R's thread may call this.
  void report() {
    const Index more = done_ - reported_;
    reported_ += more;
    if (more > 0 && !Rf_isNull(tick_)) Rcpp::Function{tick_}(static_cast<double>(more));
  }

 private:
  SEXP tick_;
  std::atomic<Index> done_{0};
  Index reported_ = 0;
};

}  // namespace fogs
