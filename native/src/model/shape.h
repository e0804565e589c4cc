// A model's dimensions, as its metadata states them.
#pragma once

#include <map>
#include <string>
#include <vector>

namespace aiglab {

class Gguf;

constexpr int kMostHeadsPerKvHead = 32;
constexpr int kMostTaps = 8;

struct Architecture {
  const char* name;
  bool rope_pairs_neighbours = false;  // pair i is (2i, 2i + 1) in llama, and (i, i + pairs) in Qwen
  bool norms_heads = false;
  bool has_experts = false, has_shared_expert = false;
  bool normalizes_chosen = false;  // whether the weights of a token's experts add up to 1
  bool is_hybrid = false;          // has recurrent layers, a gate beside each query head, and perhaps a draft layer
};

struct ExpertShape {
  int count, used, hidden;  // all 0 in a dense model
  bool has_float_matrices, has_quantized_matrices;
};

// All 0 unless the model is a hybrid. Value head i reads the queries and keys of head i % key_heads.
struct RecurrentShape {
  int key_heads, value_heads, head_dim;
  int taps;  // of the convolution

  int key_width() const { return key_heads * head_dim; }
  int value_width() const { return value_heads * head_dim; }
  int channels() const { return 2 * key_width() + value_width(); }
  // What a layer projects: queries, keys, values and gates, then each value head's strength and decay.
  int projected_width() const { return channels() + value_width() + 2 * value_heads; }
};

struct Shape {
  Architecture architecture;
  int depth;  // layers, without draft layers
  int width, hidden, heads, kv_heads, head_dim, trained_context;
  ExpertShape experts;
  RecurrentShape recurrent;
  float norm_epsilon;
  std::vector<float> rope_frequencies;  // radians a position, for each rotated pair

  // The keys that decide what a layer computes, with their values. Layers of two files fit together if these agree.
  std::map<std::string, double> terms;

  int query_width() const { return heads * head_dim; }
  int query_stride() const { return architecture.is_hybrid ? 2 * head_dim : head_dim; }
  int kv_width() const { return kv_heads * head_dim; }
  int qkv_width() const { return heads * query_stride() + 2 * kv_width(); }
};

Shape read_shape(const Gguf& gguf);

}  // namespace aiglab
