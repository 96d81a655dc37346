// Sums of products over long blocks of plain equations: those of weight 1 in every channel.
//
// A signal is one of the shared regressors. Lag 1 of each channel is also filtered, and so is the
// constant, which gives the start-up columns. The kernels' columns are linear in a filtered
// signal's state (see long_filter.h), so the products are taken of the states, and the kernels are
// applied once, to the sums. The cost of a row then hardly depends on their number.
#pragma once

#include <vector>

#include "base/relay.h"
#include "memory/long_filter.h"
#include "moments/moments.h"

namespace fogs {

// A few thousand successive rows, which one thread takes.
struct Chunk {
  const Recording* recording;
  Index begin, blocks;
  const Matrix* pasts;  // of the channels as it begins, or null if it follows the chunk before
};

// One pass over chunks. The filtered signals are numbered: the channels, then the constant.
class StatePass {
 public:
  StatePass(const Design& design, const Basis& basis, const LongFilter& filter,
            const Vector& origin, std::vector<Chunk> chunks, Workers& workers);

  Index filtered() const { return pasts.cols(); }
  Index signal_of(Index number) const {
    return number < design.channels ? design.free() + number : 0;
  }
  // The inverse of that, or -1.
  Index number_of(Index signal) const;
  bool is_constant(Index signal) const { return design.include_mean && signal == 0; }

  // Runs make_task() and its results as Relay::run() does. A row costs `work` multiplications.
  template <class MakeTask>
  void run(double work, const MakeTask& make_task) {
    relay_.run(static_cast<Index>(chunks.size()), work * static_cast<double>(rows), make_task);
  }

  // Scratch space for one thread.
  struct Space {
    Vector values;
    FilterSpace filter;
  };

  // A column for each block of a chunk: a signal's values, and its summary if it is filtered. The
  // constant's values may take fewer rows.
  void read(Index chunk, Index signal, const Target& out, Space& space);

  // Acts in the order of the chunks. `place` is a filtered signal's number, or filtered().
  template <class Action>
  void in_order(Index place, Index chunk, const Action& action) {
    relay_.pass(filtered() + place, chunk, action);
  }

  const Design& design;
  const LongFilter& filter;
  const std::vector<Chunk> chunks;
  Workers& workers;
  Index rows = 0, most_blocks = 0;
  Matrix pasts;  // of the filtered signals, after the chunks so far

 private:
  const Memory& memory_;
  const Vector& origin_;
  Relay relay_;
};

// What a pass finds, with z for a state and W signals.
struct StateSums {
  Matrix shared;  // W x W: the signals' products, down to the diagonal
  Matrix cross;   // W x K for each filtered signal: their products with its kernels' columns
  Matrix own;     // a column for each filtered signal: the upper triangle of the sum of z z'
  // With a mean, a column for each channel: the sum of c z', where c is a 1 above the summary of
  // the constant.
  Matrix start;

  explicit StateSums(const StatePass& pass);

  // Adds the upper triangle of a square to a column of `own`.
  void add_own(Index number, const Source& square);
};

// Two ways to the same sums, and the multiplications that a row costs in each, given the rows of a
// block and of a summary. The first suits a few signals, and the second many.
StateSums sum_jointly(StatePass& pass);
double joint_work(const Design& design, Index block, Index summarised);
StateSums sum_by_frequency(StatePass& pass);
double frequency_work(const Design& design, Index block, Index summarised);

}  // namespace fogs
