// Takes a file's tensors into a model, each checked against the model's shape.
#pragma once

#include "model/gguf.h"
#include "model/model.h"

namespace aiglab {

class WeightReader {
 public:
  WeightReader(const Gguf& gguf, Model& model) : gguf_(gguf), model_(model), unused_(gguf.tensors()) {}

  // All but draft layers.
  void read_trunk();
  bool has_draft_layer() const;
  void read_draft_layer();

 private:
  std::string draft_prefix() const;
  void slow_rope();
  void read_layer_embeddings();
  void add_layer(const LayerShape& shape);
  Norms read_norms(const std::string& prefix, const NormNames& names);
  ConnectionWeights read_connection(const std::string& name, bool writes);
  void read_ngrams(const std::string& prefix);
  AttentionWeights read_attention(const std::string& prefix, const AttentionShape& shape);
  RecurrentWeights read_recurrent(const std::string& prefix);
  FeedForwardWeights read_feed_forward(const std::string& prefix, const char* suffix, int hidden);
  MixtureWeights read_mixture(const std::string& prefix);
  void refuse_unused(std::string_view prefix) const;

  bool has(const std::string& name) const { return gguf_.tensors().count(name); }
  const Tensor& tensor(const std::string& name) const;
  const Tensor& take(const std::string& name, int rows, int width);
  std::vector<float> floats(const std::string& name, int width, int rows = 1);
  std::vector<float> stream_norm(const std::string& name);
  std::vector<float> taps(const std::string& name, int count, int channels);
  Matrix matrix(const std::string& name, int rows, int width);
  // A matrix that is multiplied, with its bias if the file has one.
  Matrix projection(const std::string& name, int rows, int width);
  Matrix noted(Matrix multiplied);

  const Gguf& gguf_;
  Model& model_;
  std::map<std::string_view, Tensor> unused_;
};

}  // namespace aiglab
