#include "moments/products.h"

#include <algorithm>
#include <atomic>

#include "base/triangles.h"
#include "moments/columns.h"
#include "moments/plain.h"

namespace fogs {
namespace {

// Overwrites the moments by the sums of products of the new rows, as sum_columns() lays them out.
// False if they have lost digits.
bool sum_products(const Pass& pass, Accumulator& after) {
  after.moments.shared.setZero();
  after.moments.own.setZero();
  std::vector<Piece> heads = pass.pieces;
  std::vector<PlainRows> plain;
  plain.reserve(heads.size());
  std::vector<Matrix*> ends(heads.size());
  for (std::size_t p = 0; p < heads.size(); ++p) {
    const Index begin = plain_begin(after, heads[p]);
    if (begin == heads[p].end) continue;
    plain.push_back({{heads[p].recording, begin, heads[p].end}, after.pasts});
    ends[p] = &plain.back().pasts;
    heads[p].end = begin;
  }
  sum_columns(pass, heads, ends, after);
  if (plain.empty()) return true;
  auto lagged = std::make_shared<const LaggedProducts>(sum_lagged_products(pass, plain));
  if (ends.back() != nullptr) after.pasts = lagged->after.back().rightCols(after.pasts.cols());
  // With a mean, the errors depend on offsets that may still move. With gaps, they have overlaps.
  if (!after.moments.design.include_mean && after.moments.groups() == 1) after.lagged = lagged;
  return add_plain_rows(pass, *lagged, after.moments);
}

// Cholesky in place. False if, for one of the first `strict` columns, the residual sum of squares
// on the columns before it is less than `share` of its `squares`.
bool factorise(Matrix& gram, const Vector& squares, Index strict, double share) {
  return cholesky(gram) &&
         (gram.diagonal().head(strict).array().square() >= share * squares.head(strict).array())
             .all();
}

// `all` has the products of the shared columns in all new equations, and the group's triangle those
// in the equations that it loses.
bool factorise_shared(const Moments& before, const Matrix& all, Index group, Moments& moments) {
  Matrix gram = all - moments.triangle(group);
  for (Index j = moments.design.regressors(); j < gram.cols(); ++j) {
    if (gram(j, j) != 0) gram(j, j) += kJitter * all(j, j);
  }
  if (before.count.maxCoeff() > 0) add_triangle_gram(before.triangle(group), gram);
  const Vector squares = gram.diagonal() + moments.triangle(group).diagonal();
  const bool resolved = factorise(gram, squares, moments.design.regressors(), kLeastShare);
  moments.triangle(group) = gram;
  return resolved;
}

// Is the least loss over the orders at least `share` of the squares that it is the remainder
// of? Only the interpolation nodes are tried. A much lower loss between two nodes would show as a
// steep rise beside the best one, so that also counts as unresolved.
bool loss_is_resolved(const Source& triangle, const Vector& squares, const Matrix& mix,
                      double share) {
  const Vector loss = product(triangle, mix).colwise().squaredNorm().transpose();
  Index least = 0;
  const double lowest = loss.minCoeff(&least);
  const Index first = std::max<Index>(least - 2, 0);
  const double beside = loss.segment(first, std::min(least + 3, loss.size()) - first).maxCoeff();
  return lowest >= share * squares.dot(mix.col(least).cwiseAbs2()) && beside <= 5 * lowest;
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

bool factorise_rest(Matrix& gram, const Vector& squares, const Design& design, const Basis& basis,
                    double share) {
  const Index basis_size = design.basis_size;
  gram.diagonal().tail(basis_size) += kJitter * squares.tail(basis_size);
  return factorise(gram, squares, design.private_lags(), share) &&
         loss_is_resolved(gram.bottomRightCorner(basis_size, basis_size), squares.tail(basis_size),
                          basis.interpolant.mix, share);
}

bool absorb_by_products(const Pass& pass, Accumulator& after) {
  Moments& moments = after.moments;
  if (!sum_products(pass, after)) return false;
  const Matrix all = moments.triangle(0);
  moments.triangle(0).setZero();
  const bool complete = std::count(moments.group.begin(), moments.group.end(), 0) > 0;

  std::atomic<bool> resolved{true};
  const auto square = static_cast<double>(all.size());
  pass.workers.for_each(moments.groups(), square * static_cast<double>(moments.shared.cols()),
                        [&](Index g) {
                          if (resolved && (g > 0 || complete) &&
                              !factorise_shared(pass.before.moments, all, g, moments))
                            resolved = false;
                        });
  const double work = square * static_cast<double>(moments.own.cols());
  pass.workers.for_each(moments.design.channels, work, [&](Index i) {
    if (resolved && !factorise_own(pass.before, i, moments)) resolved = false;
  });
  return resolved;
}

}  // namespace fogs
