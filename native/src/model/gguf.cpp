#include "model/gguf.h"

#include <cstring>

#include "base/text.h"

namespace aiglab {
namespace {

enum ValueType : uint32_t { kU8, kI8, kU16, kI16, kU32, kI32, kF32, kBool, kString, kArray, kU64, kI64, kF64 };
constexpr uint8_t kValueBytes[] = {1, 1, 2, 2, 4, 4, 4, 1, 0, 0, 8, 8, 8};

// Far beyond any real file, and small enough that our tables of them stay small.
constexpr uint64_t kMostEntries = 1 << 18;

Refusal damaged_file(const std::string& file, const std::string& why) {
  return bad_model(file + " is damaged: " + why + ".");
}

class Reader {
 public:
  Reader(std::span<const uint8_t> bytes, const std::string& name) : bytes_(bytes), name_(name) {}

  size_t position() const { return position_; }

  std::span<const uint8_t> take(uint64_t count, uint64_t size = 1) {
    if (count > (bytes_.size() - position_) / size)
      throw bad_model(
          format("%s is cut short: its header needs more than its %zu bytes.", name_.c_str(), bytes_.size()));
    position_ += count * size;
    return bytes_.subspan(position_ - count * size, count * size);
  }

  template <class Number>
  Number read() {
    Number number;
    memcpy(&number, take(sizeof number).data(), sizeof number);
    return number;
  }

  std::string_view string() {
    const auto characters = take(read<uint64_t>());
    return {reinterpret_cast<const char*>(characters.data()), characters.size()};
  }

  // The bytes of a number, the characters of a string, or a whole list with its type and length.
  std::span<const uint8_t> value(uint32_t type, uint64_t count = 1, int depth = 0) {
    if (type > kF64) throw damaged_file(name_, format("a metadata value has the unknown type %u", type));
    if (type == kArray && depth == 8) throw damaged_file(name_, "its metadata arrays nest without end");
    if (kValueBytes[type]) return take(count, kValueBytes[type]);
    std::span<const uint8_t> last;
    for (uint64_t i = 0; i < count; i++) {
      const size_t start = position_;
      const uint32_t element_type = type == kArray ? read<uint32_t>() : kU8;
      last = value(element_type, read<uint64_t>(), depth + 1);
      if (type == kArray) last = bytes_.subspan(start, position_ - start);
    }
    return last;
  }

 private:
  std::span<const uint8_t> bytes_;
  const std::string& name_;
  size_t position_ = 0;
};

struct TensorEntry {
  std::string_view name;
  Tensor tensor;
  uint64_t offset, size;
};

TensorEntry read_tensor_entry(Reader& reader, const std::string& file) {
  const std::string_view name = reader.string();
  const auto faulty = [&](const char* fault) {
    return damaged_file(file, "tensor " + in_quotes(name) + " has " + fault);
  };
  const uint32_t dimensions = reader.read<uint32_t>();
  if (dimensions < 1 || dimensions > 4) throw faulty("an impossible number of dimensions");
  Tensor tensor{.gguf_type = 0, .type = {}, .width = reader.read<uint64_t>(), .rows = 1, .data = {}};
  bool overflows = false;
  for (uint32_t i = 1; i < dimensions; i++)
    overflows |= __builtin_mul_overflow(tensor.rows, reader.read<uint64_t>(), &tensor.rows);
  uint64_t values;
  if (overflows || __builtin_mul_overflow(tensor.width, tensor.rows, &values) || values >> 56)
    throw faulty("an impossible size");

  tensor.gguf_type = reader.read<uint32_t>();
  uint64_t size = 0;
  for (int type = 0; type < kWeightTypes; type++) {
    const WeightLayout& layout = kWeightLayouts[type];
    if (layout.gguf_id != tensor.gguf_type) continue;
    if (type > BF16 && tensor.width % layout.block_values) throw faulty("rows that are not whole blocks");
    tensor.type = WeightType(type);
    size = values * layout.block_bytes / layout.block_values;
  }
  return {name, tensor, reader.read<uint64_t>(), size};
}

}  // namespace

std::string name_of_gguf_type(unsigned gguf_type) {
  constexpr std::pair<unsigned, const char*> kOthers[] = {
      {9, "Q8_1"}, {15, "Q8_K"},  {19, "IQ1_S"}, {24, "I8"},    {25, "I16"},   {26, "I32"},  {27, "I64"},
      {28, "F64"}, {29, "IQ1_M"}, {34, "TQ1_0"}, {35, "TQ2_0"}, {40, "NVFP4"}, {41, "Q1_0"}, {43, "F8_E4M3"}};
  for (const auto& [id, name] : kOthers)
    if (id == gguf_type) return name;
  return format("number %u", gguf_type);
}

Gguf::Gguf(std::span<const uint8_t> bytes, std::string name) : name_(std::move(name)) {
  Reader reader(bytes, name_);
  if (bytes.size() < 4 || memcmp(reader.take(4).data(), "GGUF", 4) != 0)
    throw Refusal{"bad_model", name_ + " is not a GGUF file.", "Get one with `aiglab model pull`."};
  const uint32_t version = reader.read<uint32_t>();
  if (version != 2 && version != 3) {
    const std::string kind = version && version % 65536 == 0 ? "big-endian GGUF" : format("GGUF version %u", version);
    throw unsupported_model(name_ + " is " + kind + ", and the engine reads little-endian versions 2 and 3.");
  }
  const uint64_t tensor_count = reader.read<uint64_t>(), value_count = reader.read<uint64_t>();
  if (tensor_count > kMostEntries || value_count > kMostEntries)
    throw damaged("it claims an impossible number of tensors or metadata keys");

  for (uint64_t i = 0; i < value_count; i++) {
    const std::string_view key = reader.string();
    const uint32_t type = reader.read<uint32_t>();
    if (!values_.emplace(key, Value{type, reader.value(type)}).second)
      throw damaged("the key " + in_quotes(key) + " appears twice");
  }
  std::vector<TensorEntry> entries;
  for (uint64_t i = 0; i < tensor_count; i++) entries.push_back(read_tensor_entry(reader, name_));

  const uint64_t alignment = whole("general.alignment").value_or(32);
  if (alignment == 0 || alignment >> 32 || (alignment & (alignment - 1)))
    throw damaged("its alignment is no power of two");
  const uint64_t start = (reader.position() + alignment - 1) / alignment * alignment;
  const auto data = bytes.subspan(start < bytes.size() ? start : bytes.size());
  uint64_t claimed = 0;
  for (auto& [tensor_name, tensor, offset, size] : entries) {
    if (offset > data.size() || size > data.size() - offset) {
      throw bad_model(format("%s is cut short: tensor %s lies beyond its %zu bytes.", name_.c_str(),
                             in_quotes(tensor_name).c_str(), bytes.size()));
    }
    if (offset % alignment) throw damaged("tensor " + in_quotes(tensor_name) + " is not aligned");
    if ((claimed += size) > data.size()) throw damaged("its tensors overlap");
    tensor.data = data.subspan(offset, size);
    add_tensor(tensor_name, tensor);
  }
}

void Gguf::add_tensor(std::string_view name, const Tensor& tensor) {
  if (!tensors_.emplace(name, tensor).second) throw damaged("tensor " + in_quotes(name) + " appears twice");
}

void Gguf::append(const Gguf& part) {
  for (const auto& [name, tensor] : part.tensors_) add_tensor(name, tensor);
}

const Gguf::Value* Gguf::find(const std::string& key, std::initializer_list<uint32_t> types, const char* kind) const {
  const auto found = values_.find(key);
  if (found == values_.end()) return nullptr;
  for (uint32_t type : types)
    if (found->second.type == type) return &found->second;
  throw unsupported_model(format("In %s, %s is not %s.", name_.c_str(), in_quotes(key).c_str(), kind));
}

std::optional<uint64_t> Gguf::whole(const std::string& key) const {
  const Value* value = find(key, {kU8, kI8, kU16, kI16, kU32, kI32, kU64, kI64, kBool}, "one whole number");
  return value ? std::optional(whole_of(key, *value)) : std::nullopt;
}

bool Gguf::is_list(const std::string& key) const {
  const auto found = values_.find(key);
  return found != values_.end() && found->second.type == kArray;
}

std::vector<uint64_t> Gguf::wholes(const std::string& key) const {
  if (!is_list(key)) return {};
  Reader reader(raw(key), name_);
  const uint32_t type = reader.read<uint32_t>();
  const uint64_t count = reader.read<uint64_t>();
  if (!kValueBytes[type] || type == kF32 || type == kF64 || count > kMostEntries)
    throw damaged(in_quotes(key) + " is not a short list of whole numbers");
  std::vector<uint64_t> numbers;
  for (uint64_t i = 0; i < count; i++) numbers.push_back(whole_of(key, {type, reader.value(type)}));
  return numbers;
}

uint64_t Gguf::whole_of(const std::string& key, const Value& value) const {
  const bool is_signed = value.type == kI8 || value.type == kI16 || value.type == kI32 || value.type == kI64;
  if (is_signed && value.bytes.back() >= 0x80) throw damaged(in_quotes(key) + " is negative");
  uint64_t number = 0;
  memcpy(&number, value.bytes.data(), value.bytes.size());
  return number;
}

std::optional<double> Gguf::real(const std::string& key) const {
  const Value* value = find(key, {kF32, kF64}, "one real number");
  if (!value) return std::nullopt;
  Reader reader(value->bytes, name_);
  return value->type == kF32 ? reader.read<float>() : reader.read<double>();
}

std::optional<std::string_view> Gguf::text(const std::string& key) const {
  const Value* value = find(key, {kString}, "text");
  if (!value) return std::nullopt;
  return std::string_view(reinterpret_cast<const char*>(value->bytes.data()), value->bytes.size());
}

std::span<const uint8_t> Gguf::raw(const std::string& key) const {
  const auto found = values_.find(key);
  return found == values_.end() ? std::span<const uint8_t>() : found->second.bytes;
}

Refusal Gguf::damaged(const std::string& why) const { return damaged_file(name_, why); }

Refusal Gguf::unsupported(const std::string& what) const {
  return unsupported_model(name_ + " has " + what + ", which the bundled engine does not run.");
}

}  // namespace aiglab
