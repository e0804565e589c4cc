// A file's metadata, as the parts that architectures are made of. Every value is checked as it is read.
#pragma once

#include "model/gguf.h"
#include "model/shape.h"

namespace aiglab {

constexpr int kMostHidden = 1 << 18, kMostHeads = 1 << 10;

// Whether the range of pairs that YaRN blends is widened to whole pairs.
enum class YarnEdges { whole, exact };

class ShapeReader {
 public:
  // Fills in what every shape has: depth, width, trained context and epsilon.
  ShapeReader(const Gguf& gguf, Shape& shape);
  // Refuses a file that declares what its architecture has not described, or that the kernels cannot take.
  void check() const;

  // Keys are named without the architecture before them. Without a fallback, they must be there.
  int count(const std::string& name, int most, int fallback = 0);
  int count_or_zero(const std::string& name, int most);
  std::vector<int> each_layer(const std::string& name, int most) const;
  float positive(const std::string& name, double fallback = 0);
  std::vector<uint64_t> list(const std::string& name) const { return gguf_.wholes(key(name)); }
  bool has_key(const std::string& name) const { return !gguf_.raw(key(name)).empty(); }
  bool has_tensor(int layer, const char* name) const;
  const Gguf& gguf() const { return gguf_; }

  AttentionShape attention();
  // The keys of the heads' size end in `suffix`.
  AttentionShape attention(int kv_heads, const std::string& suffix);
  // Which layers have a window. Unless the file says otherwise, all but every `period`-th.
  std::vector<bool> window_pattern(int period) const;
  Rope rope(const AttentionShape& attention, YarnEdges usual_edges = YarnEdges::whole);
  // For layers with a window and without.
  Rope only_rope(const AttentionShape& attention, YarnEdges usual_edges = YarnEdges::whole);
  Rope unscaled_window_rope(const AttentionShape& attention);
  RecurrentShape recurrence();
  // Of the dense feed-forward, or 0 if the shape has experts by now.
  int hidden();
  ExpertShape experts();
  int shared_hidden();
  float logit_cap();

 private:
  std::string key(const std::string& name) const { return shape_.architecture + ("." + name); }
  int head_size(const std::string& name, int most, int fallback = 0);
  int stated_hidden() const;
  float rope_base() { return positive("rope.freq_base", 10000); }
  int rotated_pairs(const char* name, const AttentionShape& attention);
  Rope yarn(int pairs, YarnEdges usual_edges);

  const Gguf& gguf_;
  Shape& shape_;
};

}  // namespace aiglab
