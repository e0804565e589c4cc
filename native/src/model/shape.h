// What a model computes, without its weights. A file of architectures/ fills this in, and the rest of the engine knows
// architectures by nothing else.
#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "kernels/kernels.h"

namespace aiglab {

constexpr int kMostHeadsPerKvHead = 32;
constexpr int kMostTaps = 8;
constexpr int kMostIndexerHeads = 64, kMaxIndexedDim = 256, kLeastBlock = 4;
constexpr int kMostNgramRowWidth = 1024;

struct Rope {
  std::vector<float> frequencies;  // radians a position, for each rotated pair
  float gain = 1;                  // of what is rotated
  bool pairs_neighbours = false;   // pair i is (2i, 2i + 1) if so, and otherwise (i, i + pairs)
};

// All 0 unless attention is sparse. A query then sees its best blocks of positions, and those after the last whole
// block.
struct IndexerShape {
  int heads, head_dim;
  int block;   // positions
  int chosen;  // blocks

  int projected_width() const { return (heads + 1) * head_dim; }  // its queries, and one key
};

struct AttentionShape {
  int heads, kv_heads, head_dim;
  float scale;                    // of the scores
  float score_cap = 0;            // unless 0, each scaled score x becomes cap * tanh(x / cap)
  int rope = 0;                   // among the model's
  int window = 0;                 // positions that a query sees, with its own. With 0, it sees all
  bool norms_heads = false;       // of queries and keys
  bool norms_values = false;      // without weights
  bool keys_are_values = false;   // one matrix gives both
  bool is_gated = false;          // a gate follows each head's query
  bool has_sinks = false;         // each head has one more score, which takes weight and has no value
  std::optional<int> cache_of{};  // the earlier layer whose keys and values it reads, if it makes none
  IndexerShape indexer{};

  int group() const { return heads / kv_heads; }
  int query_width() const { return heads * head_dim; }
  int query_stride() const { return is_gated ? 2 * head_dim : head_dim; }
  int kv_width() const { return kv_heads * head_dim; }
  int qkv_width() const { return heads * query_stride() + 2 * kv_width(); }
  int attended_width() const { return heads * (head_dim + kAttendedTail); }
  int first_seen(int position) const { return window && position >= window ? position - window + 1 : 0; }
};

// The tensors of a layer's norms, or null where it has none. One name means different places in different files.
struct NormNames {
  const char* before_mixer = "attn_norm";
  const char* after_mixer = nullptr;
  const char* before_feed_forward = "ffn_norm";
  const char* after_feed_forward = nullptr;
  // Where experts run beside a dense feed-forward, each has norms of its own before the two are added.
  const char *after_dense = nullptr, *before_experts = nullptr, *after_experts = nullptr;
};

// A mixer, and then a dense feed-forward, the model's experts, or both.
struct LayerShape {
  std::optional<AttentionShape> attention;  // without it, the mixer is the model's recurrence
  int hidden = 0;                           // of the dense feed-forward
  NormNames norms{};
  bool scales_output = false;  // the residual, by one weight
  bool takes_ngrams = false;   // before its mixer
};

// All 0 in a dense model.
struct ExpertShape {
  int count, used, hidden;
  int shared_hidden;       // of an expert that every token uses, behind a gate
  bool normalizes_chosen;  // whether the weights of a token's experts add up to 1
  bool has_biases;
  bool has_scales;  // of the router's input, which then has a norm of its own, and of each expert's result
  bool has_float_matrices, has_quantized_matrices;
};

// All 0 unless the model is a hybrid. Value head i reads the queries and keys of head i % key_heads.
struct RecurrentShape {
  int key_heads, value_heads, head_dim;
  int taps;               // of the convolution
  bool gates_by_sigmoid;  // and not by silu

  int key_width() const { return key_heads * head_dim; }
  int value_width() const { return value_heads * head_dim; }
  int channels() const { return 2 * key_width() + value_width(); }
  // What a layer projects: queries, keys, values and gates, then each value head's strength and decay.
  int projected_width() const { return channels() + value_width() + 2 * value_heads; }
};

// All 0 without a table of n-grams. Each length from 2 up has heads, and each head has rows of its own in the table.
struct NgramShape {
  int length;  // the longest
  int heads_a_length, row_width;
  int taps;                                      // of the convolution
  int boundary;                                  // the token that no n-gram reaches across
  std::vector<uint64_t> multipliers;             // [length]
  std::vector<uint64_t> first_rows, row_counts;  // [heads]

  int heads() const { return (length - 1) * heads_a_length; }
  int width() const { return heads() * row_width; }
};

struct Shape {
  const char* architecture;
  int depth;  // layers, without draft layers
  int width, trained_context;
  float norm_epsilon;

  float embedding_scale = 1;
  int layer_input_width = 0;  // of a further embedding that each layer has of the token
  // With a rank, hyper-connections to the residual's streams stand where norms would.
  int streams = 1, connection_rank = 0;
  std::vector<LayerShape> layer_shapes;
  std::optional<LayerShape> draft_shape;  // if the architecture can have a draft layer
  Activation activation = kSilu;
  std::vector<Rope> ropes;  // a file's rope_freqs tensor belongs to the first
  ExpertShape experts;
  RecurrentShape recurrent;
  NgramShape ngrams;
  float logit_cap = 0;  // see Matrix::cap

  // What a file may hold although its model makes no use of it. Any other unused tensor is refused.
  std::set<std::string> idle_tensors;
  // The keys that decide what a layer computes, with their values. Layers of two files fit together if these agree.
  std::map<std::string, double> terms;

  int residual_width() const { return streams * width; }
  bool is_hybrid() const { return recurrent.head_dim > 0; }
};

}  // namespace aiglab
