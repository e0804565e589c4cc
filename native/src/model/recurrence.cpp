#include "model/recurrence.h"

#include <algorithm>
#include <cmath>

namespace aiglab {
namespace {

// Fixed by the architecture, whatever the file says of its other norms.
constexpr float kLengthEpsilon = 1e-6f;

float sigmoid(float x) { return 1 / (1 + std::exp(-x)); }
float softplus(float x) { return x > 20 ? x : std::log1p(std::exp(x)); }

}  // namespace

// One key head and the value heads that read it, over one run. No other task touches their columns.
class Recurrence::Task {
 public:
  Task(const Recurrence& owner, const Layer& layer, Rows rows, const Run& run, int key_head)
      : owner_(owner),
        kernels_(owner.compute_.kernels),
        shape_(owner.model_.recurrent),
        weights_(layer.recurrent),
        run_(run),
        rows_(rows.subspan(run.first, run.certain + run.drafts)),
        key_head_(key_head),
        size_(shape_.head_dim),
        projected_(owner.scratch_.qkv.from_row(run.first)),
        state_(owner.copy_of(rows_[0].sequence, kNoCheckpoint) + layer.ordinal * owner.layout_.layer),
        recent_{state_ + owner.layout_.states, size_t(shape_.channels())},
        journal_{owner.copy_of(rows_[0].sequence, owner.checkpoints_) + layer.ordinal * owner.layout_.journal,
                 projected_.stride} {}

  void run() {
    if (rows_[0].position == 0) for_each_part([](float* part, size_t count) { std::fill_n(part, count, 0); });
    step(journal_, run_.accepted, true);
    for (int first = 0, row = 0; row < run_.certain; row++) {
      prepare(row);
      const int checkpoint = rows_[row].checkpoint;
      if (checkpoint == kNoCheckpoint && row + 1 < run_.certain) continue;
      step(projected_.from_row(first), row + 1 - first, true);
      first = row + 1;
      if (checkpoint != kNoCheckpoint) save(checkpoint);
    }
    for (int draft = 0; draft < run_.drafts; draft++) {
      prepare(run_.certain + draft);
      note(projected_[run_.certain + draft], journal_[draft]);
    }
    step(projected_.from_row(run_.certain), run_.drafts, false);
    for (size_t row = 0; row < rows_.size(); row++) finish(row);
  }

 private:
  // Columns of a projected row.
  int query() const { return key_head_ * size_; }
  int key() const { return shape_.key_width() + query(); }
  int value(int head) const { return 2 * shape_.key_width() + head * size_; }
  int gate(int head) const { return value(head) + shape_.value_width(); }
  int strength(int head) const { return gate(shape_.value_heads) + head; }
  int decay(int head) const { return strength(head) + shape_.value_heads; }

  void for_each_head(const auto& body) const {
    for (int head = key_head_; head < shape_.value_heads; head += shape_.key_heads) body(head);
  }

  void for_each_convolved(const auto& body) const {
    body(query());
    body(key());
    for_each_head([&](int head) { body(value(head)); });
  }

  // All that this task keeps from one pass to the next, but for the journal.
  void for_each_part(const auto& body) const {
    for_each_head([&](int head) { body(state_of(head), size_ * size_); });
    for (int row = 0; row < owner_.layout_.recent_rows; row++)
      for_each_convolved([&](int column) { body(recent_[row] + column, size_); });
  }

  float* state_of(int head) const { return state_ + size_t(head) * size_ * size_; }

  void save(int checkpoint) const {
    const size_t further = (checkpoint + 1) * owner_.layout_.copy;
    for_each_part([&](float* part, size_t count) { std::copy_n(part, count, part + further); });
  }

  // Turns a row's projections into the rule's inputs, in place.
  void prepare(int row) const {
    float* const x = projected_[row];
    const int ring = owner_.layout_.recent_rows, oldest = rows_[row].position + ring - shape_.taps + 1;
    for_each_convolved([&](int column) {
      std::copy_n(x + column, size_, recent_[rows_[row].position % ring] + column);
      const float* inputs[kMostTaps];
      for (int tap = 0; tap < shape_.taps; tap++) inputs[tap] = recent_[(oldest + tap) % ring] + column;
      kernels_.convolve(inputs, &weights_.taps[column], shape_.channels(), shape_.taps, size_, x + column);
    });
    kernels_.rms_norm(x + query(), owner_.query_scale_.data(), kLengthEpsilon / size_, size_, x + query());
    kernels_.rms_norm(x + key(), owner_.key_scale_.data(), kLengthEpsilon / size_, size_, x + key());
    for_each_head([&](int head) {
      x[strength(head)] = sigmoid(x[strength(head)]);
      const float exponent = weights_.decay_rates[head] * softplus(x[decay(head)] + weights_.decay_bias[head]);
      // A state too small to matter would be subnormal, which is slow.
      x[decay(head)] = exponent < -60 ? 0 : std::exp(exponent);
    });
  }

  void note(const float* row, float* entry) const {
    for_each_convolved([&](int column) { std::copy_n(row + column, size_, entry + column); });
    for_each_head([&](int head) {
      for (int column : {strength(head), decay(head)}) entry[column] = row[column];
    });
  }

  void step(Table rows, size_t count, bool keeps) const {
    if (count == 0) return;
    float* const x = rows[0];
    for_each_head([&](int head) {
      const DeltaSteps steps{x + query(), x + key(), x + strength(head), x + decay(head), x + value(head),
                             rows.stride, count};
      kernels_.delta_rule(state_of(head), size_, steps, keeps);
    });
  }

  void finish(int row) const {
    float* const x = projected_[row];
    for_each_head([&](int head) {
      float* const out = owner_.scratch_.staging[run_.first + row] + head * size_;
      kernels_.rms_norm(x + value(head), weights_.norm.data(), owner_.model_.norm_epsilon, size_, x + value(head));
      if (shape_.gates_by_sigmoid) {
        std::copy_n(x + value(head), size_, out);
        kernels_.gate(out, x + gate(head), size_);
      } else {
        std::copy_n(x + gate(head), size_, out);
        kernels_.activate[kSilu](out, x + value(head), size_);
      }
    });
  }

  const Recurrence& owner_;
  const Kernels& kernels_;
  const RecurrentShape& shape_;
  const RecurrentWeights& weights_;
  const Run& run_;
  const Rows rows_;
  const int key_head_, size_;
  const Table projected_;
  float* const state_;
  const Table recent_, journal_;
};

Recurrence::Layout::Layout(const Model& model, const Capacity& capacity)
    : recent_rows(model.recurrent.taps + capacity.window - 1),
      states(size_t(model.recurrent.value_width()) * model.recurrent.head_dim),
      layer(states + size_t(recent_rows) * model.recurrent.channels()),
      copy(model.recurrent_layers * layer),
      journal((capacity.window - 1) * Scratch(model, capacity).qkv.stride),
      sequence((1 + capacity.checkpoints) * copy + model.recurrent_layers * journal) {}

uint64_t Recurrence::state_bytes(const Model& model, const Capacity& capacity) {
  return capacity.sequences * Layout(model, capacity).sequence * sizeof(float);
}

Recurrence::Recurrence(const Model& model, const Capacity& capacity, Compute compute, const Scratch& scratch)
    : model_(model),
      compute_(compute),
      scratch_(scratch),
      layout_(model, capacity),
      checkpoints_(capacity.checkpoints),
      memory_(Mapping::of_zeros(state_bytes(model, capacity))),
      absorbed_(capacity.sequences) {
  memory_.make_resident();
  runs_.reserve(capacity.sequences);
  // A key has length 1, and a query is also divided by the root of its size.
  for (int i = 0, size = model.recurrent.head_dim; i < size; i++) {
    key_scale_.push_back(1 / std::sqrt(float(size)));
    query_scale_.push_back(1.f / size);
  }
}

float* Recurrence::copy_of(int sequence, int checkpoint) const {
  return reinterpret_cast<float*>(memory_.bytes().data()) + sequence * layout_.sequence +
         (checkpoint + 1) * layout_.copy;
}

void Recurrence::prepare(Rows rows) {
  runs_.clear();
  for (size_t first = 0, end; first < rows.size(); first = end) {
    const Row& row = rows[first];
    for (end = first; end < rows.size() && rows[end].sequence == row.sequence;) end++;
    const int count = end - first, certain = row.is_prompt ? count : 1;
    runs_.push_back({int(first), certain, count - certain, row.position ? row.position - absorbed_[row.sequence] : 0});
    absorbed_[row.sequence] = row.position + certain;
  }
}

void Recurrence::mix(const Layer& layer, Rows rows) {
  const int heads = model_.recurrent.key_heads;
  compute_.pool.for_each(runs_.size() * heads, [&](int task) {
    Task(*this, layer, rows, runs_[task % runs_.size()], task / runs_.size()).run();
  });
}

void Recurrence::restore(int sequence, int checkpoint, int position) {
  std::copy_n(copy_of(sequence, checkpoint), layout_.copy, copy_of(sequence, kNoCheckpoint));
  absorbed_[sequence] = position;
}

}  // namespace aiglab
