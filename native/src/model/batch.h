// What the steps of a forward pass share: its rows, its limits and its working memory.
#pragma once

#include <span>

#include "base/thread_pool.h"
#include "model/model.h"

namespace aiglab {

constexpr int kNoCheckpoint = -1;

// One token on its way through the model. The rows of a sequence are neighbours, and their positions ascend by one.
// Unless they are a prompt's, all but the first are drafts.
struct Row {
  int sequence, position;
  Token token;
  bool wants_logits, is_prompt;
  int checkpoint = kNoCheckpoint;  // where to save the recurrent state after this row
  int source = 0;                  // see Transformer::draft
  // Added to the position for the rotary embedding alone. Attention sees only distances, so shifting a whole sequence
  // changes nothing but how its numbers are rounded.
  int rotation_shift = 0;
};
using Rows = std::span<const Row>;

struct Capacity {
  int sequences, context;   // of the KV cache
  int rows, logit_rows;     // of one pass
  int window, checkpoints;  // of one sequence
};

inline int spans_for(int positions) { return (positions + kSpan - 1) / kSpan; }

// Up to this many rows, a step that works row by row is not worth sharing among threads.
constexpr int kFewRows = 8;

struct Compute {
  const Kernels& kernels;
  ThreadPool& pool;

  template <class Body>
  void for_each_row(int rows, const Body& body) const {
    pool.for_each((rows + kFewRows - 1) / kFewRows, [&](int task) {
      for (int row = task * kFewRows; row < rows && row < (task + 1) * kFewRows; row++) body(row);
    });
  }
};

// A two-dimensional view of floats.
struct Table {
  float* data;
  size_t stride;

  float* operator[](size_t row) const { return data + row * stride; }
  Table from_row(size_t row) const { return {(*this)[row], stride}; }
  Table from_column(int column) const { return {data + column, stride}; }
};

// `count` is a multiple of 32.
inline void add_scaled(float* __restrict into, const float* __restrict values, float weight, int count) {
  for (int first = 0; first < count; first += 32, into += 32, values += 32)
    for (int i = 0; i < 32; i++) into[i] += weight * values[i];
}

struct ScoredBlock {
  float score;
  int index;
};

// The same buffer, laid out tightly for so many columns.
inline Columns sized(Columns columns, int count) {
  columns.stride = count;
  return columns;
}

// Buffers that hold nothing from one pass and its drafting to the next, cut from one block of memory.
struct Scratch {
  // With no memory, only counts the bytes.
  Scratch(const Model& model, const Capacity& capacity, uint8_t* memory = nullptr);

  size_t bytes = 0;
  Table residual;      // [rows][residual_width]
  Table branch;        // [rows][width]: a block's result, if it is not simply added
  Table layer_inputs;  // [rows][depth * layer_input_width]
  Table qkv;           // [rows][what an attention or a recurrent layer projects]
  Table rotations;     // [rows][a rotation for each rope]
  Table staging;       // [rows][the widest]: a product's input, before it is packed
  Columns input;       // the same, packed
  Columns hidden;      // [rows] of the feed-forward's width, packed
  Table final_states;  // [rows][residual_width] for a draft layer: after the last norm, if there is one
  float* partials;     // [kv_heads][spans][few rows][heads of a group] results of attention
  size_t partial_floats;

  // With hyper-connections, and with an indexer.
  Table streams;        // [rows][residual_width]
  Table connection;     // [rows][rank + streams]
  ScoredBlock* chosen;  // [rows][chosen_stride]
  size_t chosen_stride = 0;

  // With experts. A choice is one row's use of one expert, and choices are sorted by expert.
  Table routing;          // [rows][experts + 1]: the router's scores, and the shared expert's
  Columns expert_input;   // [choices] of the model's width, packed expert by expert
  Columns expert_hidden;  // [choices] of an expert's width, likewise
  Table expert_output;    // [choices, then rows for the shared expert][width]
};

}  // namespace aiglab
