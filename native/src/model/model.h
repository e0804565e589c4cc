// The whole data model: a model's shape and its weights, checked against each other.
#pragma once

#include <list>
#include <optional>

#include "base/open_file.h"
#include "model/weights.h"

namespace aiglab {

class Gguf;

using Token = int32_t;

struct Model : Shape {
  int vocabulary;
  Matrix embedding;  // [vocabulary][width]
  LayerEmbeddings layer_embeddings;
  std::vector<Layer> layers;  // `depth` of them, and then the draft layer if it was loaded
  NgramWeights ngram_weights;
  FinalWeights last;
  Matrix output;  // [vocabulary][width]
  std::optional<DraftWeights> draft;

  int recurrent_layers = 0;
  bool has_float_matrices = false, has_quantized_matrices = false;
  std::list<OpenFile> files;
  // Each tensor once. A file may hold others, such as a draft layer that is not wanted.
  std::vector<std::span<const uint8_t>> dense_weights, expert_weights;

  // The file that these bytes of weights are mapped from, or null if the caller of read_model holds them.
  const OpenFile* file_of(const uint8_t* bytes) const;
};

struct DraftLayerSource {
  bool is_wanted = false;
  std::string file{};  // if not the model's own
};

// Maps the file, or every part of a split one. No weights are read yet.
Model load_model(const std::string& path, const DraftLayerSource& source = {});
// With its own draft layer, if it has one and that is wanted. The caller keeps the header's bytes alive.
Model read_model(const Gguf& gguf, bool wants_draft_layer);

}  // namespace aiglab
