// Where a recurrent model can take up a prompt that begins like the last one. A KV cache can be cut anywhere, but a
// recurrent state must have been saved at that very position.
#pragma once

#include <array>
#include <cstddef>

namespace aiglab {

// One is kept at a fork, where prompts part from a start that they share. The other is near the end of the last prompt,
// for the conversation's next turn.
class Checkpoints {
 public:
  static constexpr int kCount = 2;

  // The latest position before `shared` that has a state, or 0. The present state, at `cached`, counts too.
  // One token more must be shared, because a draft layer's row at a position already holds the next token.
  size_t resume_point(size_t cached, size_t shared) const;
  // Which checkpoint holds this position, or kNoCheckpoint.
  int holder_of(size_t position) const;

  // Forgets those past `resumed`, and chooses where to save the state while this prompt is read.
  void plan(size_t resumed, size_t shared, size_t prompt_size);
  // The checkpoint that is to hold the state once it has this many tokens, or kNoCheckpoint.
  int take(size_t position);

 private:
  std::array<size_t, kCount> held_{}, planned_{};  // positions, or 0
  int fork_ = 0, end_ = 1;
};

}  // namespace aiglab
