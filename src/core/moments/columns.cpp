#include "moments/columns.h"

#include <algorithm>

#include "base/triangles.h"

namespace fogs {
namespace {

// Adds a span's sums to the totals, with the rows of the powers expanded into start-up columns.
void add_rows(const Span& span, Index regressors, const Source& sums, const Target& totals) {
  const Index direct = span.expansion.size() > 0 ? regressors : sums.rows;
  view(totals).topRows(direct) += read(sums).topRows(direct);
  if (direct == sums.rows) return;
  const Index extras = span.expansion.cols();
  add_cross(span.expansion, read(sums).bottomRows(kPowers),
            view(totals).middleRows(direct, extras));
}

// The equations of a span that one channel loses, gathered until their products are worth taking.
class LostRows {
 public:
  LostRows(const Span& span, Index regressors, const Target& gram)
      : span_(span), regressors_(regressors), gram_(gram) {}

  void add(const Source& tile, Index row) {
    rows_.resize(tile.cols, kCapacity);
    rows_.col(count_) = read(tile).row(row).transpose();
    if (++count_ == kCapacity) flush();
  }

  void flush() {
    if (count_ == 0) return;
    Matrix expanded = Matrix::Zero(gram_.rows, count_);
    add_rows(span_, regressors_, rows_.leftCols(count_), expanded);
    add_outer_square(expanded, gram_);
    count_ = 0;
  }

 private:
  static constexpr Index kCapacity = 48;
  const Span& span_;
  Index regressors_, count_ = 0;
  Target gram_;
  Matrix rows_;  // a column for each
};

// One thread's share of the channels and of the first triangle, which changes no number.
class Share {
 public:
  Share(const Pass& pass, Accumulator& after, Index part, Index parts)
      : first(after.moments.design.channels * part / parts),
        members(after.moments.design.channels * (part + 1) / parts - first),
        pass_(pass),
        after_(after),
        design_(after.moments.design),
        part_(part),
        parts_(parts),
        reader_(pass.reader(kCompleteChannel)),
        shared_(kTile, design_.shared()),
        columns_(kTile, design_.own()) {}

  void add(const Piece& piece) {
    for (Index begin = piece.begin; begin < piece.end;) {
      const Span span = reader_.span_from(piece, begin);
      add(piece, span);
      begin = span.end;
    }
  }

  const Index first, members;

 private:
  void add(const Piece& piece, const Span& span) {
    Moments& sums = after_.moments;
    const Index regressors = design_.regressors();
    const Index own = design_.own();
    const Index width = span.expansion.size() > 0 ? regressors + kPowers : design_.shared();
    // The first part, which never has more channels than another, takes the extra columns.
    const Index extras = part_ == 0 ? width - regressors : 0;
    Matrix extra_sums = Matrix::Zero(width, extras);
    Matrix cross_sums = Matrix::Zero(width, own * members);
    std::vector<LostRows> lost;
    lost.reserve(members);
    for (Index k = 0; k < members; ++k) {
      lost.emplace_back(span, regressors, sums.triangle(sums.group[first + k]));
    }
    for (Index from = span.begin; from < span.end; from += kTile) {
      const Index rows = std::min(kTile, span.end - from);
      auto tile = shared_.topLeftCorner(rows, width);
      auto columns = columns_.topRows(rows);
      const double weight = reader_.read_shared(piece, span, from, tile);
      add_gram(tile, sums.triangle(0), regressors, part_, parts_);
      add_cross(tile, tile.rightCols(extras), extra_sums);
      for (Index k = 0, i = first; k < members; ++k, ++i) {
        pass_.workers.check();
        reader_.read_own(i, &after_.pasts(0, i), columns);
        if (sums.group[i] == 0) {
          sums.count[i] += weight;
        } else {
          sums.count[i] += reader_.find_lost(i, rows, lost_rows_);
          for (const Index row : lost_rows_) {
            columns.row(row).setZero();
            lost[k].add(tile, row);
          }
        }
        add_cross(tile, columns, cross_sums.middleCols(k * own, own));
        add_gram(columns, sums.columns(i).bottomRows(own), own);
      }
    }
    if (extras > 0) {
      if (span.expansion.size() > 0) extra_sums = product(extra_sums, span.expansion);
      add_rows(span, regressors, extra_sums, sums.triangle(0).rightCols(design_.extras()));
    }
    for (Index k = 0; k < members; ++k) {
      lost[k].flush();
      add_rows(span, regressors, cross_sums.middleCols(k * own, own), sums.columns(first + k));
    }
  }

  const Pass& pass_;
  Accumulator& after_;
  const Design& design_;
  Index part_, parts_;
  EquationReader reader_;
  Matrix shared_, columns_;
  std::vector<Index> lost_rows_;
};

}  // namespace

void sum_columns(const Pass& pass, const std::vector<Piece>& pieces,
                 const std::vector<Matrix*>& ends, Accumulator& after) {
  double work = 0;
  for (const Piece& piece : pieces) work += pass.work(piece.end - piece.begin);
  const Index parts = std::min(after.moments.design.channels, pass.workers.threads_for(work));
  pass.workers.for_each(parts, work, [&](Index part) {
    Share share(pass, after, part, parts);
    for (std::size_t p = 0; p < pieces.size(); ++p) {
      share.add(pieces[p]);
      if (ends[p] == nullptr) continue;
      ends[p]->middleCols(share.first, share.members) =
          after.pasts.middleCols(share.first, share.members);
    }
  });
}

}  // namespace fogs
