#include "moments/accumulator.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "base/failure.h"
#include "moments/products.h"

namespace fogs {
namespace {

// The most numbers in the triangles of all groups: 2 GB.
constexpr double kLargestTriangles = 2.5e8;
// In the first tile, the residual sums of squares are found by subtraction if they are at least
// this share of the columns' own, for an error below 1e-8.
constexpr double kAccurateShare = 5e-6;

// Gives each channel that has a gap a group of its own.
void split_groups(Moments& moments, const std::vector<Piece>& pieces) {
  Index groups = moments.groups();
  const Index old_groups = groups;
  for (Index i = 0; i < moments.design.channels; ++i) {
    const auto has_gaps = [i](const Piece& piece) {
      return piece.recording->channels[i].has_gaps();
    };
    if (moments.group[i] == 0 && std::any_of(pieces.begin(), pieces.end(), has_gaps)) {
      moments.group[i] = groups++;
    }
  }
  if (groups == old_groups) return;
  const Index size = moments.shared.rows();
  if (static_cast<double>(groups * size * size) > kLargestTriangles) throw Failure("gaps");
  moments.shared.conservativeResize(size, groups * size);
  for (Index g = old_groups; g < groups; ++g) moments.triangle(g) = moments.triangle(0);
}

// Channels of one group, for one thread. Results do not depend on which job has which channel.
struct Job {
  Index group;
  std::vector<Index> channels;
  bool first;  // among the group's jobs
};

std::vector<Job> make_jobs(const Moments& moments, Index threads) {
  std::vector<Index> complete;
  std::vector<Job> gappy;
  for (Index i = 0; i < moments.design.channels; ++i) {
    if (moments.group[i] == 0) {
      complete.push_back(i);
    } else {
      gappy.push_back({moments.group[i], {i}, true});
    }
  }
  const auto count = static_cast<Index>(complete.size());
  const Index parts = std::min(count, threads);
  std::vector<Job> jobs;
  jobs.reserve(parts + gappy.size());
  for (Index part = 0; part < parts; ++part) {
    const auto first = complete.begin() + count * part / parts;
    jobs.push_back({0, {first, complete.begin() + count * (part + 1) / parts}, part == 0});
  }
  jobs.insert(jobs.end(), gappy.begin(), gappy.end());
  return jobs;
}

// A channel's columns of the moments, from rows of its own columns, which are overwritten. The
// first of these rows go with the orthonormal shared columns q. Cholesky serves where it keeps the
// digits.
Matrix regress(const Source& q, const Target& rows, const Accumulator& accumulator) {
  const Design& design = accumulator.moments.design;
  const Index own = rows.cols;
  auto top = view(rows).topRows(q.rows);
  Matrix columns = Matrix::Zero(design.height(), own);
  auto along = columns.topRows(q.cols);
  add_cross(q, top, along);
  const auto by_cholesky = [&](const Source& taken, double share) {
    if (q.rows <= design.height() + own) return false;
    Matrix gram = Matrix::Zero(own, own);
    add_gram(view(rows), gram, own);
    const Vector squares = gram.diagonal();
    if (taken.rows > 0) gram -= cross(taken, taken);
    if (!factorise_rest(gram, squares, design, *accumulator.basis, share)) return false;
    columns.bottomRows(own) = gram;
    return true;
  };
  if (q.rows == rows.rows && by_cholesky(along, kAccurateShare)) return columns;
  multiply(q, along, top, Into::kSubtract);
  if (!by_cholesky(along.topRows(0), kLeastShare)) columns.bottomRows(own) = orthogonalise(rows);
  return columns;
}

// The accurate route: each tile is stacked under the moments and factorised again. The jobs of a
// group all find the same triangle, and the first one stores it.
void absorb_by_qr(const Pass& pass, const Job& job, Accumulator& after) {
  const Design& design = after.moments.design;
  const Index width = design.shared();
  const Index own = design.own();
  EquationReader reader = pass.reader(job.group > 0 ? job.channels[0] : kCompleteChannel);
  Matrix triangle = pass.before.moments.triangle(job.group);
  Matrix shared(width + kTile, width);
  Matrix stack(width + kTile + own, own);
  double count = pass.before.moments.count[job.channels[0]];
  for (const Piece& piece : pass.pieces) {
    for (Index from = piece.begin; from < piece.end; from += kTile) {
      pass.workers.check();
      const Index rows = std::min(kTile, piece.end - from);
      const Index top = count > 0 ? width : 0;
      const Index bottom = count > 0 ? own : 0;
      shared.topRows(top) = triangle.topRows(top);
      count += reader.read_shared(piece, {}, from, shared.middleRows(top, rows));
      triangle = orthogonalise(shared.topRows(top + rows));
      for (const Index i : job.channels) {
        auto columns = after.moments.columns(i);
        stack.topRows(top) = columns.topRows(top);
        reader.read_own(i, &after.pasts(0, i), stack.middleRows(top, rows));
        stack.middleRows(top + rows, bottom) = columns.bottomRows(bottom);
        columns = regress(shared.topRows(top + rows), stack.topRows(top + rows + bottom), after);
      }
    }
  }
  if (job.first) after.moments.triangle(job.group) = triangle;
  for (const Index i : job.channels) after.moments.count[i] = count;
}

Design with_kernels(Design design, const Basis& basis) {
  design.basis_size = basis.interpolant.size();
  return design;
}

}  // namespace

Accumulator::Accumulator(std::shared_ptr<const Basis> basis_in, Design design)
    : basis(std::move(basis_in)),
      moments(with_kernels(design, *basis)),
      pasts(Matrix::Zero(basis->memory.size(), design.channels)),
      origin(
          Vector::Constant(design.channels + design.inputs, design.include_mean ? kMissing : 0)) {}

Vector Accumulator::known_origin() const {
  return origin.unaryExpr([](double value) { return std::isnan(value) ? 0 : value; });
}

void Accumulator::absorb(std::vector<Piece> pieces, Workers& workers) {
  const Design& design = moments.design;
  const Index n = design.channels;
  lagged.reset();
  Index rows = 0;
  for (auto piece = pieces.rbegin(); piece != pieces.rend(); ++piece) {
    piece->later = rows;
    rows += piece->end - piece->begin;
  }
  if (rows == 0) return;
  for (const Piece& piece : pieces) {
    for (Index j = 0; j < origin.size(); ++j) {
      if (!std::isnan(origin[j])) continue;
      origin[j] = (j < n ? piece.recording->channels[j] : piece.recording->inputs[j - n]).first();
    }
  }
  split_groups(moments, pieces);
  moments.fade(std::pow(design.forget, static_cast<double>(rows)));

  const Accumulator before = *this;
  const Pass pass{before, known_origin(), pieces, workers};
  const double equations = static_cast<double>(rows) + moments.count.minCoeff();
  // For few rows QR is as quick, unless it must be repeated for each channel with a gap.
  const bool long_enough = rows > kTile && equations > static_cast<double>(2 * design.height());
  if (long_enough || (moments.groups() > 2 && equations > static_cast<double>(design.height()))) {
    if (absorb_by_products(pass, *this)) return;
    *this = before;
  }
  const double work = pass.work(rows);
  const std::vector<Job> jobs = make_jobs(moments, workers.threads_for(work));
  workers.for_each(static_cast<Index>(jobs.size()), work,
                   [&](Index job) { absorb_by_qr(pass, jobs[job], *this); });
}

}  // namespace fogs
