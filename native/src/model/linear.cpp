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

struct alignas(64) Results {
  float of[kPanel][kTileRows];

  Results(const Kernels& kernels, const Matrix& matrix, const Columns& input, Patch patch) {
    kernels.multiply[matrix.type](matrix.tile(patch.tile), matrix.width, input, patch.first, patch.count, of[0]);
    if (matrix.bias.empty()) return;
    for (int i = 0; i < patch.count; i++) kernels.add(of[i], &matrix.bias[patch.tile * kTileRows], kTileRows);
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

void store_patch(const Kernels& kernels, const Matrix& matrix, const Columns& input, Patch patch, Table out) {
  const Results results(kernels, matrix, input, patch);
  const int first_row = patch.tile * kTileRows, rows = std::min(kTileRows, matrix.rows - first_row);
  for (int i = 0; i < patch.count; i++) memcpy(out[patch.first + i] + first_row, results.of[i], rows * sizeof(float));
}

void gate_patch(const Kernels& kernels, const Matrix& gate, const Matrix& up, const Columns& input, Patch patch,
                const Columns& out) {
  Results gates(kernels, gate, input, patch);
  const Results ups(kernels, up, input, patch);
  kernels.swiglu(gates.of[0], ups.of[0], patch.count * kTileRows);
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

void project_gated(const Compute& compute, const Matrix& gate, const Matrix& up, const Columns& input,
                   const Columns& out) {
  for_each_patch(compute, gate.tiles(), input,
                 [&](Patch patch) { gate_patch(compute.kernels, gate, up, input, patch, out); });
}

void run_gated(const Compute& compute, std::span<const GatedJob> jobs) {
  const auto for_each_job_patch = [&](int tiles, const auto& body) {
    compute.pool.for_each(jobs.size() * tiles, [&](int task) {
      const GatedJob& job = jobs[task / tiles];
      for (int first = 0; first < job.input.stride; first += kPanel)
        body(job, Patch{task % tiles, first, std::min(kPanel, job.input.stride - first)});
    });
  };
  for_each_job_patch(jobs[0].gate.tiles(), [&](const GatedJob& job, Patch patch) {
    gate_patch(compute.kernels, job.gate, job.up, job.input, patch, job.hidden);
  });
  for_each_job_patch(jobs[0].down.tiles(), [&](const GatedJob& job, Patch patch) {
    store_patch(compute.kernels, job.down, job.hidden, patch, job.out);
  });
}

}  // namespace aiglab
