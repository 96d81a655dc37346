#include "moments/products.h"

#include <algorithm>
#include <atomic>

namespace fogs {
namespace {

// What is left of a column after regression must be this share of its sum of squares.
constexpr double kLeastShare = 1e-7;

// The kernels' columns are nearly dependent by design. This share of their sums of squares, about
// the rounding error, keeps them positive definite.
constexpr double kJitter = 3e-14;

// Adds a span's sums to the totals, with the rows of the powers expanded into start-up columns.
void add_rows(const Span& span, Index regressors, const Source& sums, const Target& totals) {
  const Index direct = span.expansion.size() > 0 ? regressors : sums.rows;
  view(totals).topRows(direct) += read(sums).topRows(direct);
  if (direct == sums.rows) return;
  const Index extras = span.expansion.cols();
  add_cross(span.expansion, read(sums).bottomRows(kPowers),
            view(totals).middleRows(direct, extras));
}

// One channel's sums over a span, taken of the filter's states. The kernels' columns are linear in
// those, so with few shared columns it is quicker to apply the kernels once, to the sums.
class StateSums {
 public:
  StateSums(const Filter& filter, Index width)
      : filter_(filter),
        gram_(Matrix::Zero(filter.depth(), filter.depth())),
        cross_(Matrix::Zero(kBlock, filter.depth() * width)) {}

  static bool is_quicker(const Design& design, const Filter& filter, Index width, Index rows) {
    const Index depth = filter.depth();
    const Index direct = design.basis_size * (depth + width + design.basis_size);
    return design.private_lags() == 0 && rows > 4 * kTile &&
           5 * depth * (depth / kBlock + width) < 4 * direct;
  }

  void add(const Source& shared, const Source& states) {
    const Index depth = states.rows;
    add_outer(states, states, gram_);
    for (Index j = 0; j < shared.cols; ++j) {
      add_outer({shared.data + j * shared.stride, kBlock, states.cols, kBlock}, states,
                cross_.middleCols(j * depth, depth));
    }
  }

  // Adds the products of the kernels' columns with the shared ones, and with each other.
  void finish(const Target& with_shared, const Target& with_own) {
    const Index depth = filter_.depth();
    const auto flat = [depth](const Matrix& blocks) {
      return Source(blocks.data(), kBlock * depth, blocks.cols() / depth, kBlock * depth);
    };
    const Matrix& weights = filter_.weights();
    add_cross(flat(cross_), flat(weights), with_shared);
    gram_.diagonal() *= 1 + kJitter;
    Matrix mapped(kBlock, weights.cols());
    for (Index first = 0; first < weights.cols(); first += depth) {
      multiply(weights.middleCols(first, depth), gram_, mapped.middleCols(first, depth));
    }
    add_cross(flat(weights), flat(mapped), with_own);
  }

 private:
  const Filter& filter_;
  Matrix gram_, cross_;
};

// Overwrites the job's part of the moments by the sums of products of the new rows.
void sum_products(const Pass& pass, const Job& job, Accumulator& after) {
  const Design& design = after.moments.design;
  const Index regressors = design.regressors();
  const Index own = design.own();
  const auto members = static_cast<Index>(job.channels.size());
  EquationReader reader = pass.reader(job);
  Matrix shared(kTile, design.shared());
  Matrix columns(kTile, own);
  auto gram = after.moments.triangle(job.group);
  for (const Piece& piece : pass.pieces) {
    for (Index begin = piece.begin; begin < piece.end;) {
      const Span span = reader.span_from(piece, begin);
      const Index width = span.expansion.size() > 0 ? regressors + kPowers : design.shared();
      // The first job, which never has more channels than another, takes the extra columns.
      const Index extras = job.part == 0 ? width - regressors : 0;
      Matrix extra_sums = Matrix::Zero(width, extras);
      Matrix cross_sums = Matrix::Zero(width, own * members);
      const Filter& filter = after.basis->filter;
      std::vector<StateSums> deferred;
      if (StateSums::is_quicker(design, filter, width, span.end - begin)) {
        for (Index k = 0; k < members; ++k) deferred.emplace_back(filter, width);
      }
      double weight = 0;
      for (; begin < span.end; begin = std::min(begin + kTile, span.end)) {
        pass.workers.check();
        const Index rows = std::min(kTile, span.end - begin);
        const auto tile = shared.topLeftCorner(rows, width);
        weight += reader.read_shared(piece, span, begin, shared.topLeftCorner(rows, width));
        add_gram(tile, gram, regressors, job.part, job.parts);
        add_cross(tile, tile.rightCols(extras), extra_sums);
        for (Index k = 0; k < members; ++k) {
          const Index i = job.channels[k];
          if (!deferred.empty() && reader.is_plain(rows)) {
            deferred[k].add(tile, reader.read_states(i, &after.pasts(0, i), rows));
            continue;
          }
          reader.read_own(i, &after.pasts(0, i), columns.topRows(rows));
          add_cross(tile, columns.topRows(rows), cross_sums.middleCols(k * own, own));
          add_gram(columns.topRows(rows), after.moments.columns(i).bottomRows(own), own);
        }
      }
      if (extras > 0) {
        if (span.expansion.size() > 0) extra_sums = product(extra_sums, span.expansion);
        add_rows(span, regressors, extra_sums, gram.rightCols(design.extras()));
      }
      for (Index k = 0; k < members; ++k) {
        const Index i = job.channels[k];
        if (!deferred.empty()) {
          deferred[k].finish(cross_sums.middleCols(k * own, own),
                             after.moments.columns(i).bottomRows(own));
        }
        add_rows(span, regressors, cross_sums.middleCols(k * own, own), after.moments.columns(i));
        after.moments.count[i] += weight;
      }
    }
  }
}

// Cholesky in place. False if one of the first `strict` columns has lost its digits.
bool factorise(Matrix& gram, const Vector& squares, Index strict) {
  return cholesky(gram) && (gram.diagonal().head(strict).array().square() >=
                            kLeastShare * squares.head(strict).array())
                               .all();
}

bool factorise_shared(const Moments& before, Index group, Moments& moments) {
  Matrix gram = moments.triangle(group);
  gram.diagonal().tail(moments.design.extras()) *= 1 + kJitter;
  if (before.count.maxCoeff() > 0) add_gram(before.triangle(group), gram, gram.cols());
  const bool resolved = factorise(gram, gram.diagonal(), moments.design.regressors());
  moments.triangle(group) = gram;
  return resolved;
}

// Is the least loss over the orders at least kLeastShare of the squares that it is the remainder
// of? Only the interpolation nodes are tried. A much lower loss between two nodes would show as a
// steep rise beside the best one, so that also counts as unresolved.
bool loss_is_resolved(const Source& triangle, const Vector& squares, const Matrix& mix) {
  const Vector loss = product(triangle, mix).colwise().squaredNorm().transpose();
  Index least = 0;
  const double lowest = loss.minCoeff(&least);
  const Index first = std::max<Index>(least - 2, 0);
  const double beside = loss.segment(first, std::min(least + 3, loss.size()) - first).maxCoeff();
  return lowest >= kLeastShare * squares.dot(mix.col(least).cwiseAbs2()) && beside <= 5 * lowest;
}

bool factorise_own(const Accumulator& before, Index channel, Moments& moments) {
  const Design& design = moments.design;
  const Index group = moments.group[channel];
  auto along = moments.columns(channel).topRows(design.shared());
  Matrix gram = moments.columns(channel).bottomRows(design.own());
  if (before.moments.count[channel] > 0) {
    const auto old = before.moments.columns(channel);
    add_cross(before.moments.triangle(group), old.topRows(design.shared()), along);
    add_cross(old, old, gram);
  }
  const Vector squares = gram.diagonal();
  solve_transposed(moments.triangle(group), along);
  gram -= cross(along, along);
  const bool resolved = factorise_rest(gram, squares, design, *before.basis);
  moments.columns(channel).bottomRows(design.own()) = gram;
  return resolved;
}

}  // namespace

bool factorise_rest(Matrix& gram, const Vector& squares, const Design& design, const Basis& basis) {
  const Index basis_size = design.basis_size;
  gram.diagonal().tail(basis_size) += kJitter * squares.tail(basis_size);
  return factorise(gram, squares, design.private_lags()) &&
         loss_is_resolved(gram.bottomRightCorner(basis_size, basis_size), squares.tail(basis_size),
                          basis.interpolant.mix);
}

bool absorb_by_products(const Pass& pass, Accumulator& after) {
  Moments& moments = after.moments;
  moments.shared.setZero();
  moments.own.setZero();
  const auto jobs = static_cast<Index>(pass.jobs.size());
  pass.workers.for_each(jobs, pass.work, [&](Index j) { sum_products(pass, pass.jobs[j], after); });

  std::atomic<bool> resolved{true};
  const auto square = static_cast<double>(moments.shared.rows() * moments.shared.rows());
  pass.workers.for_each(jobs, square * static_cast<double>(moments.groups()), [&](Index j) {
    const Job& job = pass.jobs[j];
    if (job.part == 0 && !factorise_shared(pass.before.moments, job.group, moments))
      resolved = false;
  });
  const double work = square * static_cast<double>(moments.own.cols());
  pass.workers.for_each(moments.design.channels, work, [&](Index i) {
    if (resolved && !factorise_own(pass.before, i, moments)) resolved = false;
  });
  return resolved;
}

}  // namespace fogs
