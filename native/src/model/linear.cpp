#include "model/linear.h"

#include <algorithm>
#include <cstring>

namespace aiglab {
namespace {

// So many columns of one tile's results stay in the first-level cache.
constexpr int kPanel = 128;

struct Patch {
  int tile, first, count;  // a tile of weights, and a run of columns
};

// Experts share one description of their matrices, and so bring their biases apart.
struct Biased {
  const Matrix& matrix;
  const float* bias;

  Biased(const Matrix& matrix, const float* bias) : matrix(matrix), bias(bias) {}
  Biased(const Matrix& matrix) : Biased(matrix, matrix.bias.empty() ? nullptr : matrix.bias.data()) {}
};

struct alignas(64) Results {
  float of[kPanel][kTileRows];

  Results(const Kernels& kernels, Biased weights, const Columns& input, Patch patch) {
    const Matrix& matrix = weights.matrix;
    kernels.multiply[matrix.type](matrix.tile(patch.tile), matrix.width, input, patch.first, patch.count, of[0]);
    for (int i = 0; weights.bias && i < patch.count; i++)
      kernels.add(of[i], weights.bias + patch.tile * kTileRows, kTileRows);
    if (matrix.cap) kernels.soft_cap(of[0], matrix.cap, patch.count * kTileRows);
  }
};

template <class Body>
void for_each_patch(const Compute& compute, int tiles, const Columns& input, const Body& body) {
  const int columns = input.stride, panels = (columns + kPanel - 1) / kPanel;
  const int panel_width = (columns + panels - 1) / panels;
  compute.pool.for_each(tiles * panels, [&](int task) {
    const int first = task / tiles * panel_width;
    body(Patch{task % tiles, first, std::min(panel_width, columns - first)});
  });
}

void store_patch(const Kernels& kernels, Biased weights, const Columns& input, Patch patch, Table out) {
  const Results results(kernels, weights, input, patch);
  const int first_row = patch.tile * kTileRows, rows = std::min(kTileRows, weights.matrix.rows - first_row);
  for (int i = 0; i < patch.count; i++) memcpy(out[patch.first + i] + first_row, results.of[i], rows * sizeof(float));
}

void gate_patch(const Kernels& kernels, Activation activation, Biased gate, Biased up, const Columns& input,
                Patch patch, const Columns& out) {
  Results gates(kernels, gate, input, patch);
  const Results ups(kernels, up, input, patch);
  kernels.activate[activation](gates.of[0], ups.of[0], patch.count * kTileRows);
  for (int i = 0; i < patch.count; i++)
    kernels.pack(gates.of[i], patch.tile * kTileRows, kTileRows, out, patch.first + i);
}

}  // namespace

void project(const Compute& compute, std::initializer_list<const Matrix*> matrices, const Columns& input, Table out) {
  int tiles = 0;
  for (const Matrix* matrix : matrices) tiles += matrix->tiles();
  for_each_patch(compute, tiles, input, [&](Patch patch) {
    int at = 0;
    auto matrix = matrices.begin();
    for (; patch.tile >= (*matrix)->tiles(); matrix++) {
      patch.tile -= (*matrix)->tiles();
      at += (*matrix)->rows;
    }
    store_patch(compute.kernels, **matrix, input, patch, out.from_column(at));
  });
}

void project_and_add(const Compute& compute, const Matrix& matrix, const Columns& input, Table out) {
  for_each_patch(compute, matrix.tiles(), input, [&](Patch patch) {
    const Results results(compute.kernels, matrix, input, patch);
    for (int i = 0; i < patch.count; i++)
      compute.kernels.add(out[patch.first + i] + patch.tile * kTileRows, results.of[i], kTileRows);
  });
}

void project_gated(const Compute& compute, Activation activation, const FeedForwardWeights& weights,
                   const Columns& input, const Columns& out) {
  for_each_patch(compute, weights.gate.tiles(), input, [&](Patch patch) {
    gate_patch(compute.kernels, activation, weights.gate, weights.up, input, patch, out);
  });
}

void run_gated(const Compute& compute, Activation activation, std::span<const GatedJob> jobs) {
  const auto for_each_job_patch = [&](int tiles, const auto& body) {
    compute.pool.for_each(jobs.size() * tiles, [&](int task) {
      const GatedJob& job = jobs[task / tiles];
      for (int first = 0; first < job.input.stride; first += kPanel)
        body(job, Patch{task % tiles, first, std::min(kPanel, job.input.stride - first)});
    });
  };
  for_each_job_patch(jobs[0].gate.tiles(), [&](const GatedJob& job, Patch patch) {
    gate_patch(compute.kernels, activation, {job.gate, job.biases[0]}, {job.up, job.biases[1]}, job.input, patch,
               job.hidden);
  });
  for_each_job_patch(jobs[0].down.tiles(), [&](const GatedJob& job, Patch patch) {
    store_patch(compute.kernels, {job.down, job.biases[2]}, job.hidden, patch, job.out);
  });
}

}  // namespace aiglab
