#include "moments/plain.h"

#include <algorithm>
#include <deque>
#include <memory>
#include <mutex>

#include "moments/states.h"

namespace fogs {
namespace {

// Fewer rows do not repay applying the kernels to the sums.
constexpr Index kLeastRows = 1536;
// A longer chunk leaves the cache, and a shorter one spends more on its ends.
constexpr Index kChunkRows = 5120;
constexpr std::size_t kCachedForms = 4;

// A longer block costs more for each signal, and less for each pair of them.
Index block_rows(const Design& design) { return kBlock * (design.regressors() < 16 ? 2 : 3); }

// The products of kernels' columns, as linear functions of the sums of products of states.
struct Forms {
  Vector key;
  LongFilter filter;
  Matrix own;    // a column for each pair of kernels, in the order of an upper triangle
  Matrix start;  // a column for each start-up column and kernel; empty without a mean

  Forms(const Vector& key, const Basis& basis, const Design& design)
      : key(key), filter(basis, block_rows(design)) {
    const Index count = filter.kernels();
    const Index depth = filter.depth();
    const auto weights = [&](Index k) { return filter.weights.middleCols(k * depth, depth); };
    own.resize(depth * (depth + 1) / 2, count * (count + 1) / 2);
    for (Index k = 0, pair = 0; k < count; ++k) {
      for (Index l = 0; l <= k; ++l, ++pair) {
        const Matrix form = cross(weights(l), weights(k));
        for (Index j = 0; j < depth; ++j) {
          auto column = own.col(pair).segment(j * (j + 1) / 2, j + 1);
          column = form.col(j).head(j + 1) + form.row(j).head(j + 1).transpose();
          column[j] = form(j, j) * (1 + kJitter);
        }
      }
    }
    if (!design.include_mean) return;
    const Index height = filter.summary.rows() + 1;
    start.setZero(height * depth, count * count);
    for (Index l = 0; l < count; ++l) {
      Matrix of_ones = weights(l).rightCols(height);
      of_ones.col(0) = weights(l).leftCols(filter.block).rowwise().sum();
      for (Index k = 0; k < count; ++k) {
        add_cross(of_ones, weights(k), {&start(0, k * count + l), height, depth, height});
      }
    }
  }
};

// The last few are kept. They are known by their numbers, since a stream makes its basis anew.
std::shared_ptr<const Forms> forms_for(const Basis& basis, const Design& design) {
  const auto flat = [](const Matrix& m) { return Eigen::Map<const Vector>(m.data(), m.size()); };
  const Kernels& kernels = basis.kernels;
  Vector key(kernels.exact.size() + kernels.weights.size() + basis.memory.rates().size() + 5);
  key << flat(kernels.exact), flat(kernels.weights), basis.memory.rates(), basis.request.horizon,
      basis.request.tolerance, static_cast<double>(kernels.exact.cols()),
      static_cast<double>(block_rows(design)), design.include_mean ? 1 : 0;
  static std::mutex mutex;
  static std::deque<std::shared_ptr<const Forms>> cache;
  const std::lock_guard<std::mutex> lock(mutex);
  for (const auto& forms : cache) {
    if (forms->key.size() == key.size() && forms->key == key) return forms;
  }
  if (cache.size() == kCachedForms) cache.pop_front();
  return cache.emplace_back(std::make_shared<const Forms>(key, basis, design));
}

bool is_quicker(const Design& design) {
  const Index block = block_rows(design);
  const Index summarised = design.basis_size + 8;  // closely enough to compare costs
  const Index width = design.regressors() + (design.include_mean ? kPowers : 0);
  const Index by_columns =
      width * width / 2 +
      design.channels * (5 * summarised + design.basis_size * (2 * summarised + width));
  return std::min(joint_work(design, block, summarised),
                  frequency_work(design, block, summarised)) < static_cast<double>(by_columns);
}

// Each piece has an even number of chunks, so that two threads share it equally.
std::vector<Chunk> chunks_of(const std::vector<PlainRows>& all, Index block) {
  std::vector<Chunk> chunks;
  for (const auto& [piece, pasts] : all) {
    const Index blocks = (piece.end - piece.begin) / block;
    const Index count = 2 * ((blocks * block + 2 * kChunkRows - 1) / (2 * kChunkRows));
    for (Index c = 0; c < count; ++c) {
      const Index first = blocks * c / count;
      chunks.push_back({piece.recording, piece.begin + first * block,
                        blocks * (c + 1) / count - first, c == 0 ? &pasts : nullptr});
    }
  }
  return chunks;
}

void add_packed(const double* triangle, const Target& square) {
  for (Index j = 0; j < square.cols; ++j) {
    for (Index i = 0; i <= j; ++i) view(square)(i, j) += *triangle++;
  }
}

}  // namespace

Index plain_begin(const Accumulator& accumulator, const Piece& piece) {
  const Design& design = accumulator.moments.design;
  const Basis& basis = *accumulator.basis;
  const Recording& recording = *piece.recording;
  if (piece.end - piece.begin < kLeastRows || design.forget < 1 || design.private_lags() > 0 ||
      basis.memory.lags() != kExactLags || !is_quicker(design)) {
    return piece.end;
  }
  // The first equation has a dummy, and a row before the recording is not in a channel's past.
  const EquationRule rule = design.rule().dropping_first(true);
  Index begin = piece.begin + rule.lost_at_start(recording, piece.begin, piece.end - piece.begin);
  begin = std::max<Index>(begin, 1);
  std::vector<Index> gappy;
  for (Index i = 0; i < design.channels; ++i) {
    if (recording.channels[i].has_gaps()) gappy.push_back(i);
  }
  if (rule.may_lose_to_gaps(recording, kCompleteChannel)) gappy.push_back(kCompleteChannel);
  for (Index end = piece.end; end > begin && !gappy.empty(); end -= kTile) {
    const Index rows = std::min(kTile, end - begin);
    Vector kept = Vector::Ones(rows);
    for (const Index i : gappy) rule.mark_lost(recording, i, end - rows, rows, 0, kept.data());
    if (kept.minCoeff() == 0) begin = end;
  }
  const Index rows = (piece.end - begin) / block_rows(design) * block_rows(design);
  return rows < kLeastRows ? piece.end : piece.end - rows;
}

Matrix sum_plain_rows(const Pass& pass, const std::vector<PlainRows>& all, Moments& sums) {
  const Design& design = sums.design;
  const Basis& basis = *pass.before.basis;
  const std::shared_ptr<const Forms> forms = forms_for(basis, design);
  const Index block = forms->filter.block;
  const Index summarised = forms->filter.summary.rows();
  StatePass states(design, basis, forms->filter, pass.origin, chunks_of(all, block), pass.workers);
  const StateSums found =
      joint_work(design, block, summarised) < frequency_work(design, block, summarised)
          ? sum_jointly(states)
          : sum_by_frequency(states);

  const Index n = design.channels;
  const Index size = design.basis_size;
  const Index width = design.regressors();
  const Matrix own = cross(forms->own, found.own);
  const Matrix start = design.include_mean ? cross(forms->start, found.start) : Matrix();
  auto shared = sums.triangle(0);
  shared.topLeftCorner(width, width) += found.shared;
  if (design.include_mean) {
    shared.topRightCorner(width, size) += found.cross.rightCols(size);
    add_packed(&own(0, n), shared.bottomRightCorner(size, size));
  }
  for (Index i = 0; i < n; ++i) {
    auto columns = sums.columns(i);
    columns.topRows(width) += found.cross.middleCols(i * size, size);
    if (design.include_mean) {
      columns.middleRows(width + 1, size) += Eigen::Map<const Matrix>(&start(0, i), size, size);
    }
    add_packed(&own(0, i), columns.bottomRows(size));
  }
  sums.count.array() += static_cast<double>(states.rows);
  return states.pasts.leftCols(n);
}

}  // namespace fogs
