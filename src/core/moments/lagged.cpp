#include "moments/lagged.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "base/relay.h"

namespace fogs {
namespace {

// A longer chunk leaves the cache, and a shorter one spends more on adding up its products.
constexpr Index kChunkBlocks = 96;
// So many frequencies or rates are taken together. It suits the register tiles.
constexpr Index kBand = 6;
static_assert(kLongBlock % kBand == 0 && kExactLags <= 2 * kBand);
// Columns that lie a multiple of 1024 bytes apart would evict one another from the cache.
constexpr Index kPadding = 40;

// How many parts of some size hold `count` things.
Index parts(Index count, Index size) { return (count + size - 1) / size; }

// Successive blocks of one stretch of plain rows, which one thread takes.
struct Chunk {
  std::size_t stretch;
  Index begin, blocks;
};

// Each stretch is cut into an even number of chunks, so that two threads share it equally.
std::vector<Chunk> chunks_of(const std::vector<PlainRows>& all) {
  std::vector<Chunk> chunks;
  for (std::size_t k = 0; k < all.size(); ++k) {
    const Piece& piece = all[k].piece;
    const Index blocks = (piece.end - piece.begin) / kLongBlock;
    // A multiple of 8 blocks fills whole vectors.
    const Index length = 8 * parts(blocks, 16 * parts(blocks, 2 * kChunkBlocks));
    for (Index first = 0; first < blocks; first += length) {
      chunks.push_back({k, piece.begin + first * kLongBlock, std::min(length, blocks - first)});
    }
  }
  return chunks;
}

void read_signal(const Pass& pass, const Piece& piece, Index signal, Index from, Index count,
                 double* out) {
  const Design& design = pass.before.moments.design;
  const Index channel = signal - design.free();
  if (const Index input = design.inputs + channel; input < 0) {
    std::fill_n(out, count, 1.0);
  } else if (channel < 0) {
    piece.recording->inputs[input].read(from - design.input_lag, count,
                                        pass.origin[design.channels + input], Fill::kHold, out);
  } else {
    piece.recording->channels[channel].read(from, count, pass.origin[channel], Fill::kHold, out);
  }
}

// What the threads share. Each adds its chunk's products in the order of the chunks.
struct Totals {
  const Pass& pass;
  const std::vector<PlainRows>& stretches;
  const Memory& memory;
  const Index signals;
  const BlockTransforms transforms;
  const std::vector<Chunk> chunks;
  Relay relay;  // with a station for the blocks' edges, and one for each band
  // Square matrices of signals by signals, one above the other, as blocks.h lists them.
  Matrix spectra, across;
  // For each stretch, with a column for each signal: the pasts at its first row; and the sums of
  // exp(-rate (lag - 1)) x over all lags from 1 on, as the next and the latest block begin.
  std::vector<Matrix> pasts, next_sums, latest_sums;

  Totals(const Pass& pass, const std::vector<PlainRows>& stretches)
      : pass(pass),
        stretches(stretches),
        memory(pass.before.basis->memory),
        signals(pass.before.moments.design.free() + pass.before.moments.design.channels),
        transforms(memory.rates()),
        chunks(chunks_of(stretches)),
        relay(2 + (kLongBlock + memory.rates().size()) / kBand, pass.workers),
        spectra(Matrix::Zero(kLongBlock * signals, signals)),
        across(Matrix::Zero((1 + memory.size()) * signals, signals)) {
    const Vector zeros = Vector::Zero(kExactLags);
    Vector unused(memory.size());
    for (const auto& [piece, given] : stretches) {
      // No kernel on an input has a memory, so zero will do for its past.
      Matrix past = Matrix::Zero(memory.size(), signals);
      past.rightCols(given.cols()) = given;
      if (pass.before.moments.design.include_mean) {
        past.col(0) =
            memory.past_of_ones(static_cast<double>(piece.recording->rows_before + piece.begin));
      }
      pasts.push_back(past);
      // Zeros push the exact lags into the sums.
      for (Index j = 0; j < signals; ++j) {
        memory.advance(&past(0, j), zeros.data(), kExactLags, unused);
      }
      next_sums.emplace_back(past.bottomRows(memory.rates().size()));
    }
    latest_sums = next_sums;
  }

  // The last block's first values and its sums are the past kExactLags rows into it.
  Matrix pasts_after(std::size_t stretch) const {
    const Piece& piece = stretches[stretch].piece;
    Matrix past(memory.size(), signals), unused(memory.size(), kTileBlocks);
    past.bottomRows(memory.rates().size()) = latest_sums[stretch];
    Vector values(kLongBlock);
    for (Index j = 0; j < signals; ++j) {
      read_signal(pass, piece, j, piece.end - kLongBlock, kLongBlock, values.data());
      past.col(j).head(kExactLags) = values.head(kExactLags);
      memory.advance(&past(0, j), &values[kExactLags], kLongBlock - kExactLags, unused);
    }
    return past;
  }

  // Overwrites each of some columns j of `across` by the lagged products of all signals with j.
  void finish(Index first, Index count) {
    const Index size = 1 + memory.size();
    // The rows j of the spectra, with S(j, i) at all frequencies in column i.
    Matrix reversed(kLongBlock * count, signals), found(size, signals);
    for (Index i = 0; i < signals; ++i) {
      view({&reversed(0, i), kLongBlock, count, kLongBlock}) =
          read({&spectra(first, i), count, kLongBlock, signals}).transpose();
    }
    for (Index j = first; j < first + count; ++j) {
      multiply(transforms.from_reversed_spectrum,
               reversed.middleRows((j - first) * kLongBlock, kLongBlock), found);
      add_outer(transforms.from_spectrum, {&spectra(0, j), signals, kLongBlock, signals}, found);
      add_outer(transforms.from_across, {&across(0, j), signals, size, signals}, found);
      std::copy_n(found.data(), found.size(), &across(0, j));
    }
  }
};

// One thread's work. Its buffers have a column for each signal, which holds a matrix with a row for
// each block. So the sums over the blocks are dot products.
class ChunkSums {
 public:
  explicit ChunkSums(Totals& totals)
      : totals_(totals),
        values_(kExactLags + kChunkBlocks * kLongBlock),
        folded_(kChunkBlocks * kLongBlock, totals.signals),
        older_(2 * kBand * kChunkBlocks + kPadding, totals.signals),
        newer_(older_.rows(), older_.cols()) {}

  void operator()(Index number) {
    chunk_ = totals_.chunks[number];
    Index station = 0;
    const auto in_order = [&](const auto& add) { totals_.relay.pass(station++, number, add); };
    for (Index j = 0; j < totals_.signals; ++j) fold(j);
    in_order([&] { add_edges(); });
    for (Index f = 0; f < kLongBlock; f += kBand) in_order([&] { add_frequencies(f); });
    for (Index r = 0; r < totals_.memory.rates().size(); r += kBand)
      in_order([&] { add_rates(r); });
  }

 private:
  // Also keeps the exact lags before each block in `older_`, and its first values in `newer_`.
  void fold(Index signal) {
    const auto [stretch, begin, blocks] = chunk_;
    const Piece& piece = totals_.stretches[stretch].piece;
    const Index half = kLongBlock / 2;
    read_signal(totals_.pass, piece, signal, begin - kExactLags, kExactLags + blocks * kLongBlock,
                values_.data());
    if (begin == piece.begin) {
      values_.head<kExactLags>() = totals_.pasts[stretch].col(signal).head<kExactLags>();
    }
    const auto in_each_block = [&, blocks = blocks](Index row) {
      return Eigen::Map<const Vector, 0, Eigen::InnerStride<>>(&values_[kExactLags + row], blocks,
                                                               Eigen::InnerStride<>(kLongBlock));
    };
    for (Index m = 0; m < half; ++m) {
      double* even = &folded_(m * blocks, signal);
      double* odd = even + half * blocks;
      const auto late = in_each_block(half + m), early = in_each_block(half - 1 - m);
      for (Index b = 0; b < blocks; ++b) {
        const double first = early[b], second = late[b];
        even[b] = second + first;
        odd[b] = second - first;
      }
    }
    for (Index m = 0; m < kExactLags; ++m) {
      older_.col(signal).segment(m * blocks, blocks) = in_each_block(m - kExactLags);
      newer_.col(signal).segment(m * blocks, blocks) = in_each_block(m);
    }
  }

  // Transforms the even or the odd part of a signal, into columns that begin `stride` apart.
  void transform(Index signal, bool odd, const Source& weights, double* out, Index stride) const {
    const Index blocks = chunk_.blocks;
    multiply({&folded_(odd ? weights.rows * blocks : 0, signal), blocks, weights.rows, blocks},
             weights, {out, blocks, weights.cols, stride});
  }

  // Adds the products of some rows of `older_` and of `newer_` to one of the stacked squares.
  void add_products(Index older_row, Index newer_row, Index rows, Matrix& squares, Index square) {
    // So many columns stay in the fastest cache.
    constexpr Index kStrip = 12;
    const Index signals = totals_.signals;
    for (Index first = 0; first < signals; first += kStrip) {
      const Index count = std::min(kStrip, signals - first);
      add_cross(older_.middleRows(older_row, rows), newer_.block(newer_row, first, rows, count),
                squares.block(square * signals, first, signals, count));
    }
  }

  void add_edges() {
    for (Index lag = 1; lag <= kExactLags; ++lag) {
      add_products((kExactLags - lag) * chunk_.blocks, 0, lag * chunk_.blocks, totals_.across, lag);
    }
  }

  // For each frequency, `older_` has c above s, and `newer_` has c - s above c + s.
  void add_frequencies(Index first) {
    const Index blocks = chunk_.blocks;
    const BlockTransforms& transforms = totals_.transforms;
    for (Index j = 0; j < totals_.signals; ++j) {
      transform(j, false, transforms.cosines.middleCols(first, kBand), &older_(0, j), 2 * blocks);
      transform(j, true, transforms.sines.middleCols(first, kBand), &older_(blocks, j), 2 * blocks);
      for (Index row = 0; row < 2 * kBand * blocks; row += 2 * blocks) {
        const auto c = older_.col(j).segment(row, blocks);
        const auto s = older_.col(j).segment(row + blocks, blocks);
        newer_.col(j).segment(row, blocks) = c - s;
        newer_.col(j).segment(row + blocks, blocks) = c + s;
      }
    }
    for (Index f = 0; f < kBand; ++f) {
      add_products(2 * f * blocks, 2 * f * blocks, 2 * blocks, totals_.spectra, first + f);
    }
  }

  // For each rate, `older_` has the sum over all rows before a block, and `newer_` that within it.
  // A last, shorter band carries idle rates along.
  void add_rates(Index first) {
    using Band = Eigen::Array<double, kBand, 1>;
    using InBuffer = Eigen::Map<Band, 0, Eigen::InnerStride<>>;
    const Index blocks = chunk_.blocks;
    const BlockTransforms& transforms = totals_.transforms;
    const Vector& rates = totals_.memory.rates();
    const Index count = std::min(kBand, rates.size() - first);
    Band loss = Band::Ones();
    for (Index r = 0; r < count; ++r) {
      loss[r] = -std::expm1(-rates[first + r] * kLongBlock);
    }
    for (Index j = 0; j < totals_.signals; ++j) {
      transform(j, false, transforms.even_decays.middleCols(first, count), &older_(0, j), blocks);
      transform(j, true, transforms.odd_decays.middleCols(first, count), &newer_(0, j), blocks);
      auto next = totals_.next_sums[chunk_.stretch].col(j).segment(first, count);
      Band given = Band::Zero();
      given.head(count) = next;
      Band sums = given;
      for (Index b = 0; b < blocks; ++b) {
        InBuffer older(&older_(b, j), Eigen::InnerStride<>(blocks));
        InBuffer newer(&newer_(b, j), Eigen::InnerStride<>(blocks));
        const Band even = older, odd = newer;
        older = sums;
        newer = even - odd;
        sums += even + odd - loss * sums;
      }
      given = sums;
      next = given.head(count);
      for (Index r = 0; r < count; ++r) {
        totals_.latest_sums[chunk_.stretch](first + r, j) = older_((r + 1) * blocks - 1, j);
      }
      flush_subnormal(next.data(), count);
    }
    for (Index r = 0; r < count; ++r) {
      add_products(r * blocks, r * blocks, blocks, totals_.across, kSingleLags + first + r);
    }
  }

  Totals& totals_;
  Chunk chunk_{};
  Vector values_;
  Matrix folded_;         // the even parts, then the odd
  Matrix older_, newer_;  // the two factors of the products
};

}  // namespace

LaggedProducts sum_lagged_products(const Pass& pass, const std::vector<PlainRows>& all) {
  Totals totals(pass, all);
  const Index signals = totals.signals;
  Index rows = 0;
  for (const PlainRows& stretch : all) rows += stretch.piece.end - stretch.piece.begin;
  totals.relay.run(static_cast<Index>(totals.chunks.size()),
                   static_cast<double>(rows) * lagged_work(signals),
                   [&] { return ChunkSums(totals); });
  // Neighbouring rows of the spectra share a line of the cache, so they are read together.
  constexpr Index kTogether = 8;
  pass.workers.for_each(
      parts(signals, kTogether), 7000 * static_cast<double>(signals * signals), [&](Index part) {
        totals.finish(part * kTogether, std::min(kTogether, signals - part * kTogether));
      });
  LaggedProducts found{rows, 1 + totals.memory.size(), std::move(totals.across), {}, totals.pasts,
                       {}};
  for (std::size_t k = 0; k < all.size(); ++k) {
    found.pieces.push_back(all[k].piece);
    found.after.push_back(totals.pasts_after(k));
  }
  return found;
}

}  // namespace fogs
