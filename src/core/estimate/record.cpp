#include "estimate/record.h"

#include "likelihood/autoregression.h"

namespace fogs {

Record::Record(const std::vector<Trial>& given) {
  Index rows = 0;
  for (const Trial& trial : given) {
    trials.push_back({rows, trial.values.rows});
    rows += trial.values.rows + 1;
  }
  values.resize(rows - 1, given[0].values.cols);
  inputs.resize(rows - 1, given[0].inputs.cols);
  for (std::size_t k = 0; k < given.size(); ++k) {
    const auto [begin, count] = trials[k];
    values.middleRows(begin, count) = read(given[k].values);
    if (inputs.cols() > 0) inputs.middleRows(begin, count) = read(given[k].inputs).topRows(count);
    if (k == 0) continue;
    values.row(begin - 1).setConstant(kMissing);
    inputs.row(begin - 1).setConstant(kMissing);
  }
}

Trial Record::trial(std::size_t k) const {
  const auto [begin, count] = trials[k];
  return {
      values.middleRows(begin, count),
      {inputs.cols() > 0 ? inputs.data() + begin : nullptr, count, inputs.cols(), inputs.rows()}};
}

std::vector<Recording> Record::recordings() const {
  std::vector<Recording> result;
  result.reserve(trials.size());
  for (std::size_t k = 0; k < trials.size(); ++k)
    result.emplace_back(trial(k).values, trial(k).inputs);
  return result;
}

Vector Record::centred_channel(Index channel) const {
  Vector x = values.col(channel);
  for (const auto [begin, count] : trials)
    x.segment(begin, count) = centred(x.segment(begin, count));
  return x;
}

double Record::missing_share() const {
  const auto most = static_cast<double>(values.array().isNaN().colwise().count().maxCoeff());
  return (most + 1 - static_cast<double>(trials.size())) / rows();
}

}  // namespace fogs
