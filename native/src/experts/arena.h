// The memory that holds streamed experts, and the choice of which to give up. It knows nothing of threads or files.
//
// Here and in the stream, an expert's number is layer * experts + its index in the layer.
#pragma once

#include "model/model.h"

namespace aiglab {

// Layers whose experts have the same size share a class of slots, so mixed types waste nothing.
struct ArenaLayout {
  struct SizeClass {
    size_t slot_bytes;
    int experts, slots;
  };

  // No arena: every expert is resident.
  ArenaLayout() = default;
  // The same share of each class, within the budget if one slot of each fits in it.
  ArenaLayout(const Model& model, uint64_t budget);

  std::vector<SizeClass> classes;
  std::vector<int> class_of_layer;
  uint64_t bytes = 0;
  int slots = 0;
};

class Arena {
 public:
  Arena(const Model& model, const ArenaLayout& layout);

  bool holds(int expert) const { return experts_[expert].slot != kNone; }
  // Where the sectors of one of its matrices go.
  uint8_t* sectors(int expert, int matrix) const;
  // Gives it the slot of the coldest expert of its class. False if all of them are pinned.
  bool admit(int expert);
  void pin(int expert, bool is_pinned) { experts_[expert].is_pinned = is_pinned; }
  void clear();

  // A generated token's use weighs 1.
  void note_use(int expert, float weight);
  // Starts it as warm as if that share of all tokens had chosen it.
  void presume_use(int expert, float share);
  void end_pass();

 private:
  static constexpr int kNone = -1;

  struct Slot {
    uint8_t* memory;
    int expert = kNone;
    uint64_t filled_at = 0;
  };
  struct Expert {
    int slot = kNone;  // within its class
    bool is_pinned = false;
    float heat = 0, use_in_pass = 0;
  };

  int class_of(int expert) const { return class_of_layer_[expert / model_.experts.count]; }

  const Model& model_;
  const std::vector<int> class_of_layer_;
  Mapping memory_;
  std::vector<std::vector<Slot>> slots_;  // [classes][slots]
  std::vector<Expert> experts_;
  uint64_t fills_ = 0;
  bool has_generated_ = false;
};

}  // namespace aiglab
