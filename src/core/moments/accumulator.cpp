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

std::vector<Job> make_jobs(const Moments& moments, Index threads) {
  std::vector<Index> complete;
  std::vector<Job> gappy;
  for (Index i = 0; i < moments.design.channels; ++i) {
    if (moments.group[i] == 0) {
      complete.push_back(i);
    } else {
      gappy.push_back({moments.group[i], {i}, 0, 1});
    }
  }
  const auto count = static_cast<Index>(complete.size());
  const Index parts = std::min(count, threads);
  std::vector<Job> jobs;
  jobs.reserve(parts + gappy.size());
  for (Index part = 0; part < parts; ++part) {
    const auto first = complete.begin() + count * part / parts;
    jobs.push_back({0, {first, complete.begin() + count * (part + 1) / parts}, part, parts});
  }
  jobs.insert(jobs.end(), gappy.begin(), gappy.end());
  return jobs;
}

// The accurate route: each tile is stacked under the moments and factorised again. The jobs of a
// group all find the same triangle, and the first one stores it.
void absorb_by_qr(const Pass& pass, const Job& job, Accumulator& after) {
  const Design& design = after.moments.design;
  const Index width = design.shared();
  const Index own = design.own();
  EquationReader reader = pass.reader(job);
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
        columns.topRows(width) = project_out(shared.topRows(top + rows), stack.topRows(top + rows));
        const auto rest = stack.topRows(top + rows + bottom);
        Matrix gram = Matrix::Zero(own, own);
        add_gram(rest, gram, own);
        const bool resolved = top + rows > design.height() + own &&
                              factorise_rest(gram, gram.diagonal(), design, *after.basis);
        columns.bottomRows(own) = resolved ? gram : orthogonalise(stack.topRows(rest.rows()));
      }
    }
  }
  if (job.part == 0) after.moments.triangle(job.group) = triangle;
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

  const double work = static_cast<double>(rows * n * design.own() * (design.shared() + 60));
  const std::vector<Job> jobs = make_jobs(moments, workers.threads_for(work));
  const Accumulator before = *this;
  const Pass pass{before, known_origin(), pieces, jobs, work, workers};
  const double equations = static_cast<double>(rows) + moments.count.minCoeff();
  if (rows > kTile && equations > static_cast<double>(2 * design.height())) {
    if (absorb_by_products(pass, *this)) return;
    *this = before;
  }
  workers.for_each(static_cast<Index>(jobs.size()), work,
                   [&](Index job) { absorb_by_qr(pass, jobs[job], *this); });
}

}  // namespace fogs
