#include "model/ngrams.h"

#include <algorithm>
#include <cmath>
#include <mutex>

#include "base/text.h"
#include "model/linear.h"

namespace aiglab {
namespace {

// The convolution's taps lie as far apart as an n-gram is long.
int ring_rows_of(const NgramShape& shape, const Capacity& capacity) {
  return shape.length ? (shape.taps - 1) * shape.length + capacity.window : 0;
}

uint64_t ring_bytes(const Model& model, const Capacity& capacity) {
  const uint64_t copies = uint64_t(capacity.sequences) * (1 + capacity.checkpoints);
  return copies * ring_rows_of(model.ngrams, capacity) * model.residual_width() * sizeof(float);
}

size_t token_count(const Model& model, const Capacity& capacity) {
  return model.ngrams.length ? size_t(capacity.sequences) * capacity.context : 0;
}

}  // namespace

uint64_t Ngrams::state_bytes(const Model& model, const Capacity& capacity) {
  return ring_bytes(model, capacity) + token_count(model, capacity) * sizeof(Token);
}

Ngrams::Ngrams(const Model& model, const Capacity& capacity, Compute compute, const Scratch& scratch)
    : model_(model),
      shape_(model.ngrams),
      weights_(model.ngram_weights),
      compute_(compute),
      scratch_(scratch),
      context_(capacity.context),
      copies_(1 + capacity.checkpoints),
      ring_rows_(ring_rows_of(shape_, capacity)),
      rings_(Mapping::of_zeros(ring_bytes(model, capacity))),
      tokens_(token_count(model, capacity)),
      zeros_(model.width) {
  rings_.make_resident();
}

void Ngrams::add(Rows rows) {
  look_up(rows);
  const Columns input = sized(scratch_.input, rows.size());
  compute_.for_each_row(rows.size(),
                        [&](int row) { compute_.kernels.pack(scratch_.staging[row], 0, shape_.width(), input, row); });
  project(compute_, {&weights_.key}, input, scratch_.streams);
  project(compute_, {&weights_.value}, input, scratch_.branch);
  compute_.for_each_row(rows.size(), [&](int row) {
    for (int at = 0; at < model_.residual_width(); at += model_.width) gate_stream(row, at);
  });
  compute_.pool.for_each(model_.streams, [&](int stream) { convolve_stream(rows, stream * model_.width); });
}

// Into `scratch.staging`.
void Ngrams::look_up(Rows rows) {
  for (const Row& row : rows) tokens_[size_t(row.sequence) * context_ + row.position] = row.token;
  std::mutex mutex;
  std::optional<Refusal> failure;
  compute_.pool.for_each(rows.size() * shape_.heads(), [&](int task) {
    const int row = task / shape_.heads(), head = task % shape_.heads();
    try {
      read_row(table_row(rows[row], head), scratch_.staging[row] + head * shape_.row_width);
    } catch (const Refusal& refusal) {
      const std::lock_guard lock(mutex);
      failure = refusal;
    }
  });
  if (failure) throw *failure;
}

// The first heads hash two tokens, the next three, and so on. Whatever lies before a boundary token counts as one.
uint64_t Ngrams::table_row(const Row& row, int head) const {
  const Token* const tokens = &tokens_[size_t(row.sequence) * context_];
  uint64_t hash = row.token * shape_.multipliers[0];
  bool is_cut = false;
  for (int back = 1; back < 2 + head / shape_.heads_a_length; back++) {
    is_cut = is_cut || back > row.position || tokens[row.position - back] == shape_.boundary;
    hash ^= (is_cut ? shape_.boundary : tokens[row.position - back]) * shape_.multipliers[back];
  }
  return shape_.first_rows[head] + hash % shape_.row_counts[head];
}

void Ngrams::read_row(uint64_t index, float* out) const {
  const Matrix& table = weights_.table;
  const uint8_t* bytes = table.data + index * table.row_bytes;
  static_assert(kMostNgramRowWidth * sizeof(float) <= kSector);
  alignas(kSector) uint8_t sectors[2 * kSector];
  if (const OpenFile* file = model_.file_of(bytes)) {
    file->read({bytes, table.row_bytes}, sectors);
    // A mapping starts on a sector, so an address tells where in its sector a row begins.
    bytes = sectors + uintptr_t(bytes) % kSector;
  }
  decode_row(table.type, bytes, table.width, out);
  for (int i = 0; i < table.width; i++) out[i] *= weights_.table_scale;
}

// Adds the gated value to the stream that begins at `at`, and leaves it normed in `scratch.streams`.
void Ngrams::gate_stream(int row, int at) const {
  const int width = model_.width;
  const auto norm = [&](const float* values, const std::vector<float>& weights, float* out) {
    compute_.kernels.rms_norm(values, &weights[at], model_.norm_epsilon, width, out);
  };
  float *const stream = scratch_.residual[row] + at, *const key = scratch_.streams[row] + at;
  float* const query = scratch_.staging[row];
  norm(key, weights_.key_norm, key);
  norm(stream, weights_.query_norm, query);
  float score = 0;
  for (int i = 0; i < width; i++) score += key[i] * query[i];
  const float root = std::copysign(std::sqrt(std::max(std::abs(score) / std::sqrt(float(width)), 1e-6f)), score);

  float* const gated = key;
  std::fill_n(gated, width, 0);
  add_scaled(gated, scratch_.branch[row], 1 / (1 + std::exp(-root)), width);
  compute_.kernels.add(stream, gated, width);
  norm(gated, weights_.convolved_norm, gated);
}

void Ngrams::convolve_stream(Rows rows, int at) const {
  const int width = model_.width;
  for (size_t index = 0; index < rows.size(); index++) {
    const Row& row = rows[index];
    const Table ring = ring_of(row.sequence, kNoCheckpoint).from_column(at);
    float* const values = scratch_.streams[index] + at;
    std::copy_n(values, width, ring[row.position % ring_rows_]);
    const float* inputs[kMostTaps];
    for (int tap = 0; tap < shape_.taps; tap++) {
      const int position = row.position - (shape_.taps - 1 - tap) * shape_.length;
      inputs[tap] = position < 0 ? zeros_.data() : ring[position % ring_rows_];
    }
    compute_.kernels.convolve(inputs, &weights_.taps[at], model_.residual_width(), shape_.taps, width, values);
    compute_.kernels.add(scratch_.residual[index] + at, values, width);
    for (int i = 0; row.checkpoint != kNoCheckpoint && i < ring_rows_; i++)
      std::copy_n(ring[i], width, ring_of(row.sequence, row.checkpoint)[i] + at);
  }
}

Table Ngrams::ring_of(int sequence, int checkpoint) const {
  const Table all{reinterpret_cast<float*>(rings_.bytes().data()), size_t(model_.residual_width())};
  return all.from_row((size_t(sequence) * copies_ + checkpoint + 1) * ring_rows_);
}

void Ngrams::restore(int sequence, int checkpoint) {
  if (!shape_.length) return;
  const Table saved = ring_of(sequence, checkpoint);
  std::copy_n(saved.data, ring_rows_ * saved.stride, ring_of(sequence, kNoCheckpoint).data);
}

}  // namespace aiglab
