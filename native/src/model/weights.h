// A layer's weights.
#pragma once

#include <span>

#include "kernels/kernels.h"
#include "model/shape.h"

namespace aiglab {

// Rows of GGUF blocks, in the mapped file.
struct Matrix {
  WeightType type;
  int rows, width;
  size_t row_bytes;
  const uint8_t* data;
  std::vector<uint8_t> last_tile;  // a copy filled up with zeros, if the rows do not make whole tiles
  std::vector<float> bias;         // [tiles * kTileRows], or empty
  float cap = 0;                   // unless 0, each result x becomes cap * tanh(x / cap)

  std::span<const uint8_t> bytes() const { return {data, rows * row_bytes}; }
  int tiles() const { return (rows + kTileRows - 1) / kTileRows; }
  const uint8_t* tile(int index) const {
    return index < rows / kTileRows ? data + index * row_bytes * kTileRows : last_tile.data();
  }
};

// Here and below, matrices whose results lie side by side may be one in the file. The later ones then have no rows.
struct AttentionWeights {
  Matrix query;                             // [heads * query_stride][width]
  Matrix key, value;                        // [kv_heads * head_dim][width]
  std::vector<float> query_norm, key_norm;  // [head_dim], or empty
  std::vector<float> sinks;                 // [heads], or empty
  Matrix index_query, index_key;            // [the indexer's heads, or one][width]
  std::vector<float> index_query_norm, index_key_norm;
};

struct RecurrentWeights {
  Matrix channels;                             // [queries, keys and values][width]
  Matrix gate;                                 // [value_width][width]
  Matrix strength, decay;                      // [value_heads][width]
  std::vector<float> taps;                     // [taps][channels], the oldest first
  std::vector<float> decay_bias, decay_rates;  // [value_heads]
  std::vector<float> norm;                     // [head_dim]
};

// No rows where there is none.
struct FeedForwardWeights {
  Matrix gate, up;  // [hidden][width]
  Matrix down;      // [width][hidden]
};

constexpr int kExpertMatrices = 3;

struct MixtureWeights {
  Matrix router;                   // [experts][width]
  std::vector<float> router_norm;  // [width], or empty
  FeedForwardWeights shared;
  Matrix shared_gate;                          // [1][width], or no rows
  Matrix first_expert[kExpertMatrices];        // gate, up and down
  size_t strides[kExpertMatrices];             // from one expert's matrix to the next one's
  std::vector<float> biases[kExpertMatrices];  // [experts][the matrix's rows], or empty
  std::vector<float> scales;                   // [experts], or empty

  std::span<const uint8_t> bytes_of(int expert, int matrix) const {
    const std::span<const uint8_t> first = first_expert[matrix].bytes();
    return {first.data() + expert * strides[matrix], first.size()};
  }
};

// Each is [width], or empty. See NormNames.
struct Norms {
  std::vector<float> before_mixer, after_mixer, before_feed_forward, after_feed_forward;
  std::vector<float> after_dense, before_experts, after_experts;
};

// How a layer takes in its own embedding of the token.
struct LayerInputWeights {
  Matrix gate;              // [layer_input_width][width]
  Matrix output;            // [width][layer_input_width]
  std::vector<float> norm;  // [width]
};

// Where those embeddings come from: a table, and the token's usual embedding.
struct LayerEmbeddings {
  Matrix table;             // [vocabulary][depth * layer_input_width]
  Matrix projection;        // [depth * layer_input_width][width]
  std::vector<float> norm;  // [layer_input_width]
};

struct ConnectionWeights {
  std::vector<float> norm;  // [residual_width]
  Matrix down;              // [rank][residual_width]
  Matrix write;             // [streams][residual_width], or no rows where nothing is written
  Matrix up;                // [residual_width][rank]
};

struct NgramWeights {
  Matrix table;                                             // never in memory
  float table_scale;                                        // not 1 if the checkpoint had it in FP8
  Matrix key, value;                                        // [residual_width, or width][the rows of all heads]
  std::vector<float> key_norm, query_norm, convolved_norm;  // [residual_width]
  std::vector<float> taps;                                  // [taps][residual_width], the oldest first
};

// What makes the output matrix's input of the residual: one of the two.
struct FinalWeights {
  std::vector<float> norm;  // [width]
  ConnectionWeights connection;
};

struct Layer {
  LayerShape shape;
  int index;
  int ordinal;  // among the recurrent layers
  Norms norms;
  ConnectionWeights mixer_connection, feed_forward_connection;
  AttentionWeights attention;
  RecurrentWeights recurrent;
  Matrix output;  // [width][query_width or value_width]
  FeedForwardWeights feed_forward;
  MixtureWeights mixture;
  LayerInputWeights input;
  float output_scale = 1;
};

// What a draft layer has before and after its Layer.
struct DraftWeights {
  Matrix embedding, output;           // the model's, unless it has its own
  std::vector<float> embedding_norm;  // [width]
  std::vector<float> state_norm;      // [residual_width]
  FinalWeights last;
  Matrix input;  // [width][2 * width]
};

}  // namespace aiglab
