// Qwen3.8-Flash-Next: Qwen3.5 with experts, whose norms have become hyper-connections and whose attention is sparse.
// One layer also takes in rows of a table of n-grams.
#include <algorithm>

#include "architectures/architectures.h"

namespace aiglab {
namespace {

IndexerShape read_indexer(ShapeReader& file, const Shape& shape, const AttentionShape& attention, uint64_t block) {
  if (block < kLeastBlock || kKeyRun % block) throw file.gguf().unsupported("an indexer's blocks of that size");
  const int budget = file.count("attention.indexer.top_k", 1 << 16);
  const int head_dim = file.count("attention.indexer.key_length", kMaxIndexedDim);
  if (budget % block || head_dim < 2 * int(shape.ropes[0].frequencies.size()))
    throw file.gguf().damaged("its indexer does not fit its blocks or its rope");
  if (head_dim % 32 || attention.head_dim > kMaxIndexedDim) throw file.gguf().unsupported("indexed heads of that size");
  return {file.count("attention.indexer.head_count", kMostIndexerHeads), head_dim, int(block), int(budget / block)};
}

// A layer whose blocks have the size 0 sees every position, as in llama.cpp. Its converter writes such files when it
// runs with transformers 5, which has another name for these layers.
void add_indexers(ShapeReader& file, Shape& shape) {
  std::vector<uint64_t> blocks = file.list("attention.compress_ratios");
  if (int(blocks.size()) < shape.depth) throw file.gguf().damaged("it lacks the size of some layers' blocks");
  const uint64_t block = *std::max_element(blocks.begin(), blocks.end());
  blocks.resize(shape.depth + 1, block);  // a draft layer may come from another file
  int dense_layers = 0;
  for (int i = 0; i <= shape.depth; i++) {
    std::optional<AttentionShape>& attention = (i < shape.depth ? shape.layer_shapes[i] : *shape.draft_shape).attention;
    if (!attention) continue;
    if (blocks[i] && blocks[i] != block) throw file.gguf().unsupported("layers that index blocks of different sizes");
    if (blocks[i]) {
      attention->indexer = read_indexer(file, shape, *attention, block);
      continue;
    }
    dense_layers += file.has_tensor(i, "indexer.k_proj.weight");
    for (const char* name : {"q_proj", "k_proj", "q_norm", "k_norm"})
      shape.idle_tensors.insert(format("blk.%d.indexer.%s.weight", i, name));
  }
  if (dense_layers)
    log(format("%s turns off the indexer in %d of its layers, so their attention is not sparse as it was in training",
               file.gguf().name().c_str(), dense_layers));
}

NgramShape read_ngrams(ShapeReader& file) {
  NgramShape ngrams{.length = file.count("ple.ngram_size", 8),
                    .heads_a_length = file.count("ple.heads_per_ngram", 64),
                    .row_width = file.count("embedding_length_per_layer_input", kMostNgramRowWidth),
                    .taps = file.count("ple.conv_kernel", kMostTaps),
                    .boundary = file.count_or_zero("ple.eos_token_id", INT32_MAX),
                    .multipliers = file.list("ple.layer_multipliers"),
                    .first_rows = file.list("ple.head_offsets"),
                    .row_counts = file.list("ple.head_vocab_sizes")};
  const size_t heads = ngrams.heads();
  if (!heads || int(ngrams.multipliers.size()) < ngrams.length || ngrams.first_rows.size() < heads ||
      ngrams.row_counts.size() < heads || !file.has_key("ple.eos_token_id"))
    throw file.gguf().damaged("it lacks some of the numbers that hash its n-grams");
  if (ngrams.row_width % 8 || ngrams.width() % 32) throw file.gguf().unsupported("n-gram rows of that size");
  return ngrams;
}

}  // namespace

void describe_qwen4exp(ShapeReader& file, Shape& shape) {
  describe_qwen35moe(file, shape);
  shape.recurrent.gates_by_sigmoid = true;
  shape.streams = file.count("hyper_connection.count", 16);
  shape.connection_rank = file.count("hyper_connection.low_rank", 1 << 12);

  shape.draft_shape->norms = {.before_mixer = nullptr, .before_feed_forward = nullptr};
  for (LayerShape& layer : shape.layer_shapes) layer.norms = shape.draft_shape->norms;
  add_indexers(file, shape);

  const std::vector<uint64_t> with_ngrams = file.list("ple.layers");
  if (with_ngrams.empty()) return;
  if (with_ngrams.size() > 1) throw file.gguf().unsupported("n-grams in several layers");
  if (with_ngrams[0] >= uint64_t(shape.depth)) throw file.gguf().damaged("its n-grams belong to no layer");
  shape.layer_shapes[with_ngrams[0]].takes_ngrams = true;
  shape.ngrams = read_ngrams(file);
}

}  // namespace aiglab
