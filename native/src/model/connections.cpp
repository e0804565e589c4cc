#include "model/connections.h"

#include <algorithm>
#include <cmath>

#include "model/linear.h"

namespace aiglab {

Connections::Connections(const Model& model, Compute compute, const Scratch& scratch)
    : model_(model), compute_(compute), scratch_(scratch), ones_(model.connection_rank, 1) {}

void Connections::read(const ConnectionWeights& weights, int rows) const {
  const Kernels& kernels = compute_.kernels;
  const int width = model_.width, all = model_.residual_width(), rank = model_.connection_rank;
  const float share = 1.f / model_.streams;
  const Columns input = sized(scratch_.input, rows);
  compute_.for_each_row(rows, [&](int row) {
    for (int at = 0; at < all; at += width)
      kernels.rms_norm(scratch_.residual[row] + at, &weights.norm[at], model_.norm_epsilon, width,
                       scratch_.streams[row] + at);
    kernels.pack(scratch_.streams[row], 0, all, input, row);
  });
  project(compute_, {&weights.down, &weights.write}, input, scratch_.connection);
  compute_.for_each_row(rows, [&](int row) {
    float* const low = scratch_.connection[row];
    for (int i = 0; i < weights.down.rows + weights.write.rows; i++) low[i] *= share;
    kernels.activate[kSilu](low, ones_.data(), rank);
    kernels.pack(low, 0, rank, input, row);
  });
  project(compute_, {&weights.up}, input, scratch_.staging);
  compute_.for_each_row(rows, [&](int row) {
    float* const gated = scratch_.streams[row];
    kernels.gate(gated, scratch_.staging[row], all);
    for (int at = width; at < all; at += width) kernels.add(gated, gated + at, width);
    std::fill_n(scratch_.staging[row], width, 0);
    add_scaled(scratch_.staging[row], gated, share, width);
  });
}

void Connections::write(int rows) const {
  compute_.for_each_row(rows, [&](int row) {
    for (int stream = 0; stream < model_.streams; stream++) {
      const float weight = 2 / (1 + std::exp(-scratch_.connection[row][model_.connection_rank + stream]));
      add_scaled(scratch_.residual[row] + stream * model_.width, scratch_.branch[row], weight, model_.width);
    }
  });
}

}  // namespace aiglab
