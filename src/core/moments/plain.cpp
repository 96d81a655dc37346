#include "moments/plain.h"

#include <algorithm>
#include <atomic>

#include "moments/filtered.h"

namespace fogs {
namespace {

// Fewer rows do not repay turning the lagged products into moments.
constexpr Index kLeastRows = 1536;
// The rounding error of a sum of squares stays below this share of its absolute terms.
constexpr double kRounding = 4e-15;
// A lag's sum of squares is its channel's less the last few squares. It must keep this share.
constexpr double kLeastLagShare = 0.01;

// Compares the multiplications in a row. Only with very few kernels can their columns win.
bool is_quicker(const Design& design) {
  const Index signals = design.free() + design.channels;
  const Index width = design.regressors();
  const Index by_columns =
      width * width / 2 + design.channels * (100 + design.own() * (30 + width));
  return lagged_work(signals) < static_cast<double>(by_columns);
}

// The columns of moments.h as kernels on signals. The basis comes first among the kernels, then
// the plain lags from 0 on, and last a kernel of zeros.
class Layout {
 public:
  explicit Layout(const Design& design) : design_(design) {}

  Matrix kernels(const Basis& basis) const {
    Matrix all = Matrix::Zero(1 + basis.memory.size(), lag(design_.lags + 2));
    all.leftCols(design_.basis_size) = state_weights(basis.kernels, basis.memory);
    all.middleCols(lag(0), design_.lags + 1).setIdentity();
    return all;
  }

  std::vector<FilteredSignal> shared() const {
    std::vector<FilteredSignal> list;
    for (Index j = 0; j < design_.free(); ++j) list.push_back({j, lag(0)});
    for (Index j = 0; j < design_.regressors() - design_.free(); ++j) {
      list.push_back({design_.free() + j % design_.channels, lag(1 + j / design_.channels)});
    }
    if (!design_.include_mean) return list;
    list.push_back({0, lag(design_.lags + 1)});  // The first equation is never plain.
    for (Index k = 0; k < design_.basis_size; ++k) list.push_back({0, k});
    return list;
  }

  std::vector<FilteredSignal> own(Index channel) const {
    std::vector<FilteredSignal> list;
    const Index signal = design_.free() + channel;
    for (Index k = 0; k < design_.private_lags(); ++k) list.push_back({signal, lag(2 + k)});
    for (Index k = 0; k < design_.basis_size; ++k) list.push_back({signal, k});
    return list;
  }

  bool is_zero(const FilteredSignal& column) const { return column.kernel > lag(design_.lags); }

 private:
  Index lag(Index rows) const { return design_.basis_size + rows; }

  const Design& design_;
};

}  // namespace

Index plain_begin(const Accumulator& accumulator, const Piece& piece) {
  const Design& design = accumulator.moments.design;
  const Basis& basis = *accumulator.basis;
  const Recording& recording = *piece.recording;
  if (piece.end - piece.begin < kLeastRows || design.forget < 1 || design.lags > kExactLags ||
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
  const Index rows = (piece.end - begin) / kLongBlock * kLongBlock;
  return rows < kLeastRows ? piece.end : piece.end - rows;
}

bool add_plain_rows(const Pass& pass, const LaggedProducts& lagged, Moments& sums) {
  const Design& design = sums.design;
  const Basis& basis = *pass.before.basis;
  const Layout layout(design);
  const FilteredProducts products(lagged, basis.memory.rates(), layout.kernels(basis));
  std::atomic<bool> accurate{true};
  // The kernels' columns are nearly dependent, so their squares are raised by the rounding error.
  const auto add_squares = [&](const FilteredProducts::Columns& columns, const Target& out) {
    Matrix gram = products.gram(columns);
    for (Index c = 0; c < gram.cols(); ++c) {
      const FilteredSignal& column = columns.list[c];
      if (column.kernel < design.basis_size) {
        gram(c, c) += kRounding * products.gross_squares(column);
      } else if (!layout.is_zero(column) &&
                 gram(c, c) < kLeastLagShare * lagged.of(column.signal, column.signal)[0]) {
        accurate = false;
      }
    }
    view(out) += gram;
  };
  const FilteredProducts::Columns shared = products.columns(layout.shared());
  add_squares(shared, sums.triangle(0));
  const double work = 400 * static_cast<double>(sums.own.size());
  pass.workers.for_each(design.channels, work, [&](Index i) {
    const FilteredProducts::Columns own = products.columns(layout.own(i));
    sums.columns(i).topRows(design.shared()) += products.cross(shared, own);
    add_squares(own, sums.columns(i).bottomRows(design.own()));
  });
  sums.count.array() += static_cast<double>(lagged.rows);
  return accurate;
}

}  // namespace fogs
