#include "experts/mixture.h"

#include <algorithm>
#include <cmath>

#include "experts/stream.h"

namespace aiglab {
namespace {

// A whole chunk of a prompt warms an expert far less than one generated token, so it cannot push out what decode uses.
constexpr float kPromptUse = 1e-3f;

}  // namespace

Mixture::Mixture(const Model& model, const Capacity& capacity, Compute compute, const Scratch& scratch,
                 ExpertStream* stream)
    : model_(model),
      shape_(model.experts),
      compute_(compute),
      scratch_(scratch),
      stream_(stream),
      choices_(capacity.rows * shape_.used),
      shared_gates_(capacity.rows),
      groups_(shape_.count),
      guesses_(stream ? capacity.rows * stream->settings().prefetch : 0),
      usage_(model.layers.size() * shape_.count) {
  uses_.reserve(shape_.count);
  expected_.reserve(shape_.count);
  jobs_.reserve(shape_.count);
}

void Mixture::route(int layer, Rows rows, const Columns& input) {
  const MixtureWeights& weights = model_.layers[layer].mixture;
  project(compute_, {&weights.router, &weights.shared_gate}, input, scratch_.routing);
  compute_.for_each_row(rows.size(), [&](int row) { choose(weights, row); });
  group(layer, rows);
  if (stream_) stream_->want(uses_);
}

void Mixture::begin(int layer, int rows, const Columns& input) {
  compute_.for_each_row(rows * shape_.used, [&](int index) {
    const Choice& choice = choices_[index];
    const Columns into = columns_of(groups_[choice.expert], scratch_.expert_input, model_.width);
    compute_.kernels.pack(scratch_.staging[index / shape_.used], 0, model_.width, into, choice.column);
  });
  if (shape_.shared_hidden == 0) return;
  const FeedForwardWeights& shared = model_.layers[layer].mixture.shared;
  const Columns hidden = sized(scratch_.hidden, rows);
  project_gated(compute_, model_.activation, shared, input, hidden);
  project(compute_, {&shared.down}, hidden, scratch_.expert_output.from_row(rows * shape_.used));
}

// Takes the best scores out of the row's routing, and leaves them as the choices' weights.
void Mixture::rank(int row, std::span<Choice> best) const {
  float* const scores = scratch_.routing[row];
  for (Choice& choice : best) {
    float* const top = std::max_element(scores, scores + shape_.count);
    choice = {int(top - scores), std::exchange(*top, -INFINITY), 0};
  }
}

// A softmax over the chosen experts, or over all.
void Mixture::choose(const MixtureWeights& weights, int row) {
  const std::span<Choice> chosen(&choices_[row * shape_.used], shape_.used);
  const float* const others = scratch_.routing[row];
  rank(row, chosen);
  const float peak = chosen[0].weight;
  float total = 0;
  for (Choice& choice : chosen) total += choice.weight = std::exp(choice.weight - peak);
  if (!shape_.normalizes_chosen)
    for (int i = 0; i < shape_.count; i++) total += std::exp(others[i] - peak);
  for (Choice& choice : chosen) choice.weight /= total;
  if (shape_.has_scales)
    for (Choice& choice : chosen) choice.weight *= weights.scales[choice.expert];
  if (shape_.shared_hidden) shared_gates_[row] = 1 / (1 + std::exp(-others[shape_.count]));
}

void Mixture::group(int layer, Rows rows) {
  std::fill(groups_.begin(), groups_.end(), Group{});
  for (size_t index = 0; index < rows.size() * shape_.used; index++) {
    Group& group = groups_[choices_[index].expert];
    choices_[index].column = group.count++;
    group.use += rows[index / shape_.used].is_prompt ? kPromptUse / rows.size() : 1;
  }
  uses_.clear();
  for (int index = 0, first = 0; index < shape_.count; first += groups_[index++].count) {
    Group& group = groups_[index];
    group.first = first;
    usage_[layer * shape_.count + index] += group.count;
    if (group.count) uses_.push_back({layer * shape_.count + index, group.use});
  }
}

void Mixture::read_ahead(int layer, Rows rows, const Columns& input, bool only_for_logits) {
  const int depth = stream_->settings().prefetch;
  project(compute_, {&model_.layers[layer].mixture.router}, input, scratch_.routing);
  compute_.for_each_row(rows.size(), [&](int row) { rank(row, {&guesses_[row * depth], size_t(depth)}); });
  expected_.clear();
  for (int place = 0; place < depth; place++) {
    for (size_t row = 0; row < rows.size(); row++) {
      const int expert = layer * shape_.count + guesses_[row * depth + place].expert;
      if ((rows[row].wants_logits || !only_for_logits) && !std::count(expected_.begin(), expected_.end(), expert))
        expected_.push_back(expert);
    }
  }
  stream_->expect(expected_);
}

void Mixture::finish(int layer, int rows, Table sums) {
  if (stream_) {
    for (std::span<const ReadyExpert> some; !(some = stream_->take()).empty(); jobs_.clear()) {
      for (const ReadyExpert& ready : some) add_job(layer, ready);
      run_gated(compute_, model_.activation, jobs_);
    }
  } else {
    for (const Use& use : uses_) {
      ReadyExpert mapped{use.expert, {}};
      for (int i = 0; i < kExpertMatrices; i++)
        mapped.matrices[i] = model_.layers[layer].mixture.bytes_of(use.expert % shape_.count, i).data();
      add_job(layer, mapped);
    }
    run_gated(compute_, model_.activation, jobs_);
    jobs_.clear();
  }
  compute_.for_each_row(rows, [&](int row) { combine(row, rows, sums[row]); });
}

Columns Mixture::columns_of(const Group& group, Columns all, int width) const {
  if (all.quantized) all.quantized += size_t(group.first) * width / 32;
  if (all.floats) all.floats += size_t(group.first) * width / 8;
  return sized(all, group.count);
}

void Mixture::add_job(int layer, const ReadyExpert& ready) {
  const MixtureWeights& weights = model_.layers[layer].mixture;
  const size_t expert = ready.expert % shape_.count;
  const Group& group = groups_[expert];
  const auto matrix = [&](int index) {
    Matrix placed = weights.first_expert[index];
    placed.data = ready.matrices[index];
    return placed;
  };
  const auto bias = [&](int index) {
    return shape_.has_biases ? &weights.biases[index][expert * weights.first_expert[index].rows] : nullptr;
  };
  jobs_.push_back({matrix(0),
                   matrix(1),
                   matrix(2),
                   {bias(0), bias(1), bias(2)},
                   columns_of(group, scratch_.expert_input, model_.width),
                   columns_of(group, scratch_.expert_hidden, shape_.hidden),
                   scratch_.expert_output.from_row(group.first)});
}

void Mixture::combine(int row, int rows, float* sum) const {
  const Table& results = scratch_.expert_output;
  for (const Choice& choice : std::span(&choices_[row * shape_.used], shape_.used))
    add_scaled(sum, results[groups_[choice.expert].first + choice.column], choice.weight, model_.width);
  if (shape_.shared_hidden) add_scaled(sum, results[rows * shape_.used + row], shared_gates_[row], model_.width);
}

ExpertCounts Mixture::end_pass() {
  const ExpertCounts counts = stream_ ? stream_->end_pass() : ExpertCounts{};
  for (const OpenFile& file : model_.files) file.check_unchanged();
  return counts;
}

}  // namespace aiglab
