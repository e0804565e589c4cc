// The whole data model: a model's shape and its weights, checked against each other.
#pragma once

#include <cstddef>
#include <cstdint>
#include <list>
#include <string>
#include <vector>

#include "base/open_file.h"
#include "kernels/kernels.h"

namespace aiglab {

class Gguf;
using Token = int32_t;

constexpr int kMostHeadsPerKvHead = 32;

// Rows of GGUF blocks, in the mapped file.
struct Matrix {
  WeightType type;
  int rows, width;
  size_t row_bytes;
  const uint8_t* data;
  std::vector<uint8_t> last_tile;  // a copy filled up with zeros, if the rows do not make whole tiles
  std::vector<float> bias;         // [tiles * kTileRows], or empty

  std::span<const uint8_t> bytes() const { return {data, rows * row_bytes}; }
  int tiles() const { return (rows + kTileRows - 1) / kTileRows; }
  const uint8_t* tile(int index) const {
    return index < rows / kTileRows ? data + index * row_bytes * kTileRows : last_tile.data();
  }
};

struct AttentionWeights {
  std::vector<float> norm;                  // [width]
  Matrix query;                             // [heads * head_dim][width]
  Matrix key, value;                        // [kv_heads * head_dim][width]
  std::vector<float> query_norm, key_norm;  // [head_dim], or empty
  Matrix output;                            // [width][heads * head_dim]
};

// In a model with experts, the matrices are those of the shared expert, and have no rows if there is none.
struct FeedForwardWeights {
  std::vector<float> norm;  // [width]
  Matrix gate, up;          // [hidden][width]
  Matrix down;              // [width][hidden]
};

constexpr int kExpertMatrices = 3;

struct MixtureWeights {
  Matrix router;                         // [experts][width]
  Matrix shared_gate;                    // [1][width], or no rows
  Matrix first_expert[kExpertMatrices];  // gate, up and down; in the file, the other experts' follow each

  std::span<const uint8_t> bytes_of(int expert, int matrix) const {
    const std::span<const uint8_t> first = first_expert[matrix].bytes();
    return {first.data() + expert * first.size(), first.size()};
  }
};

struct ExpertShape {
  int count, used, hidden;  // all 0 in a dense model
  bool normalizes_chosen;   // whether the weights of a token's experts add up to 1
  bool has_float_matrices, has_quantized_matrices;
};

struct Layer {
  AttentionWeights attention;
  FeedForwardWeights feed_forward;
  MixtureWeights mixture;
};

struct Model {
  std::string architecture;
  int vocabulary, width, hidden, heads, kv_heads, head_dim, trained_context;
  ExpertShape experts;
  float norm_epsilon;
  std::vector<float> rope_frequencies;  // radians a position, for each rotated pair
  bool rope_pairs_neighbours;           // pair i is (2i, 2i + 1) in llama, and (i, i + pairs) in Qwen

  Matrix embedding;  // [vocabulary][width]
  std::vector<Layer> layers;
  std::vector<float> output_norm;  // [width]
  Matrix output;                   // [vocabulary][width]

  bool has_float_matrices = false, has_quantized_matrices = false;
  std::list<OpenFile> files;
  std::vector<std::span<const uint8_t>> dense_weights;  // every matrix that is not a routed expert's

  int query_width() const { return heads * head_dim; }
  int kv_width() const { return kv_heads * head_dim; }
};

// Maps the file, or every part of a split one. No weights are read yet.
Model load_model(const std::string& path);
// The caller keeps the header's bytes alive.
Model read_model(const Gguf& gguf);

}  // namespace aiglab
