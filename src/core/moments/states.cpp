#include "moments/states.h"

#include <algorithm>
#include <cstring>
#include <utility>

namespace fogs {

StatePass::StatePass(const Design& design, const Basis& basis, const LongFilter& filter,
                     const Vector& origin, std::vector<Chunk> chunks_in, Workers& workers)
    : design(design),
      filter(filter),
      chunks(std::move(chunks_in)),
      workers(workers),
      pasts(basis.memory.size(), design.channels + (design.include_mean ? 1 : 0)),
      memory_(basis.memory),
      origin_(origin),
      relay_(2 * filtered() + 1, workers) {
  for (const Chunk& chunk : chunks) {
    rows += chunk.blocks * filter.block;
    most_blocks = std::max(most_blocks, chunk.blocks);
  }
}

Index StatePass::number_of(Index signal) const {
  if (is_constant(signal)) return design.channels;
  const Index lag = signal - design.free();
  return lag >= 0 && lag < design.channels ? lag : -1;
}

void StatePass::read(Index chunk, Index signal, const Target& out, Space& space) {
  const Chunk& at = chunks[chunk];
  const Recording& recording = *at.recording;
  const Index n = design.channels;
  const Index number = number_of(signal);
  const Index summarised = number < 0 ? 0 : filter.summary.rows();
  // A filtered signal needs one more value, since it is a lag.
  const Index count = at.blocks * filter.block + (number < 0 ? 0 : 1);
  space.values.resize(most_blocks * filter.block + 1);
  double* values = space.values.data();
  if (is_constant(signal)) {
    space.values.setOnes();
    view(out).topRows(out.rows - summarised).setOnes();
  } else {
    if (const Index lag = signal - design.free(); lag >= 0) {
      recording.channels[lag % n].read(at.begin - 1 - lag / n, count, origin_[lag % n], Fill::kHold,
                                       values);
    } else {
      const Index input = design.inputs + lag;
      recording.inputs[input].read(at.begin - design.input_lag, count, origin_[n + input],
                                   Fill::kHold, values);
    }
    for (Index b = 0; b < at.blocks; ++b) {
      for (Index row = 0; row < filter.block; row += kBlock) {
        std::memcpy(out.data + b * out.stride + row, values + b * filter.block + row,
                    sizeof(double) * kBlock);
      }
    }
  }
  if (number < 0) return;
  relay_.pass(number, chunk, [&] {
    if (at.pasts != nullptr) {
      const auto row = static_cast<double>(recording.rows_before + at.begin);
      pasts.col(number) = number < n ? Vector(at.pasts->col(number)) : memory_.past_of_ones(row);
    }
    filter.summarise(memory_, &pasts(0, number), values + 1, view(out).bottomRows(summarised),
                     space.filter);
  });
}

StateSums::StateSums(const StatePass& pass) {
  const Design& design = pass.design;
  const Index depth = pass.filter.depth();
  shared.setZero(design.regressors(), design.regressors());
  cross.setZero(design.regressors(), design.basis_size * pass.filtered());
  own.setZero(depth * (depth + 1) / 2, pass.filtered());
  start.setZero((pass.filter.summary.rows() + 1) * depth,
                design.include_mean ? design.channels : 0);
}

void StateSums::add_own(Index number, const Source& square) {
  for (Index j = 0; j < square.cols; ++j) {
    own.col(number).segment(j * (j + 1) / 2, j + 1) += read(square).col(j).head(j + 1);
  }
}

}  // namespace fogs
