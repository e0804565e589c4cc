#include "cli/options.h"

namespace aiglab {

const char kHelp[] = R"(Usage: aiglab engine --model F.gguf --n-prompt N --n-gen N [options]

Reads a prompt and generates exactly N tokens on the bundled CPU engine. Timings and token ids go to stdout.

  --model FILE        a llama, qwen2, qwen3, qwen2moe or qwen3moe GGUF, or the first part of a split one
  --n-prompt N        the prompt's length: seeded tokens, or the first N of --tokens-file
  --tokens-file FILE  token ids, separated by white space (all of them, without --n-prompt)
  --n-gen N           tokens to generate
  --ctx N             the context (default: the prompt and the output)
  --threads N         (default: the performance cores, within a container's quota)
  --chunk N           prompt tokens in one pass (default: 128, or 512 with experts)
  --isa NAME          avx512-vnni, avx2, neon-dotprod or scalar (default: the fastest that the CPU has)
  --memory-mb N       plan within N MiB (default: what the host has available)
  --trace             show each prompt chunk and decode window on stderr
  --logits-file FILE  write the logits of every position, as 32-bit floats; this slows the prompt

Drafting never changes the output:
  --spec N            the verify window: one real token and up to N-1 drafts (default: 1, or 8 with a flag below)
  --suffix-draft N    the shortest match with earlier text that may draft (default: 3)
  --draft-file FILE   draft from these ids, taken as the output, to measure a given pattern of acceptance

Experts that do not fit in memory are read from disk, which never changes the output either:
  --arena-mb N        hold at most N MiB of experts (default: all if they fit, or else most of what is available)
  --prefetch N        read ahead each token's N likeliest experts of the next layer (default: 2)
  --io-threads N      (default: 4)
  --io-mode MODE      direct or buffered (default: direct, where the filesystem allows it)
  --read-delay-us N   hold each read back by up to N microseconds, to imitate a slower disk
  --expert-profile FILE        begin with the experts that this profile ranks highest
  --write-expert-profile FILE  write how often each expert was chosen

Sampling is greedy by default:
  --seed N  --temperature T  --top-k N  --top-p P  --min-p P
  --repeat-penalty X  --presence-penalty X  --frequency-penalty X

For the lab's `native` runtime:
  --resident          serve requests from stdin until it closes (default context: 4096)
  --slots N           requests that run at once, each with a context of its own (default: 1)
)";

namespace {

constexpr int kMostTokens = 1 << 22;
constexpr int kDefaultWindow = 8;
// An expert sees only a small share of a chunk's rows, and is fetched once a chunk.
constexpr int kDefaultChunk = 128, kDefaultChunkWithExperts = 512;

const Kernels* kernels_named(std::string_view name) {
  std::string names;
  for (const Kernels* kernels : usable_kernels()) {
    if (name == kernels->name) return kernels;
    names += (names.empty() ? "" : ", ") + std::string(kernels->name);
  }
  throw bad_usage("This CPU does not run " + in_quotes(name) + ". It runs " + names + ".");
}

// Each is false if there is no such flag.
bool read_expert_flag(const Setting& flag, Options& options) {
  if (flag.name == "--io-mode" && flag.value != "direct" && flag.value != "buffered")
    throw bad_usage("--io-mode is direct or buffered, not " + in_quotes(flag.value) + ".");
  // clang-format off
  if (flag.name == "--arena-mb") options.arena_bytes = flag.real(0, 1 << 30) * 1048576.0;
  else if (flag.name == "--prefetch") options.stream.prefetch = flag.integer(0, 1024);
  else if (flag.name == "--io-threads") options.stream.io_threads = flag.integer(1, 64);
  else if (flag.name == "--io-mode") options.stream.direct = flag.value == "direct";
  else if (flag.name == "--read-delay-us") options.stream.read_delay_us = flag.integer(0, 999999);
  else if (flag.name == "--expert-profile") options.profile = flag.value;
  else if (flag.name == "--write-expert-profile") options.schedule.profile_to_write = flag.value;
  else return false;
  // clang-format on
  options.expert_flag = flag.name;
  return true;
}

bool read_flag(const Setting& flag, Options& options) {
  // clang-format off
  if (flag.name == "--model") options.model = flag.value;
  else if (flag.name == "--n-prompt") options.prompt_tokens = flag.integer(1, kMostTokens / 2);
  else if (flag.name == "--tokens-file") options.tokens_file = flag.value;
  else if (flag.name == "--n-gen") options.generated_tokens = flag.integer(1, kMostTokens / 2);
  else if (flag.name == "--ctx") options.schedule.context = flag.integer(2, kMostTokens);
  else if (flag.name == "--threads") options.threads = flag.integer(1, 1024);
  else if (flag.name == "--chunk") options.schedule.chunk = flag.integer(1, 8192);
  else if (flag.name == "--isa") options.kernels = kernels_named(flag.value);
  else if (flag.name == "--memory-mb") options.memory_limit = flag.integer(1, 1 << 30) << 20;
  else if (flag.name == "--logits-file") options.logits_file = flag.value;
  else if (flag.name == "--spec") options.schedule.window = flag.integer(1, 64);
  else if (flag.name == "--suffix-draft") options.shortest_match = flag.integer(1, 1024);
  else if (flag.name == "--draft-file") options.draft_file = flag.value;
  else if (flag.name == "--slots") options.schedule.slots = flag.integer(1, 256);
  else return read_expert_flag(flag, options) || (flag.name.starts_with("--") && options.sampling.read(flag));
  // clang-format on
  return true;
}

}  // namespace

Options parse_options(std::span<char* const> arguments) {
  Options options;
  bool names_window = false, names_drafter = false;
  for (size_t i = 0; i < arguments.size(); i++) {
    const std::string_view argument = arguments[i], name = argument.substr(0, argument.find('='));
    if (argument == "--help" || argument == "-h") {
      options.help = true;
      return options;
    } else if (argument == "--trace") {
      options.schedule.trace = true;
    } else if (argument == "--resident") {
      options.resident = true;
    } else {
      const bool joined = name != argument;
      const std::string_view value = joined                   ? argument.substr(name.size() + 1)
                                     : ++i < arguments.size() ? arguments[i]
                                                              : "";
      if (value.empty()) throw bad_usage(in_quotes(name) + " is no flag, or needs a value.");
      if (!read_flag({name, value}, options)) throw bad_usage("There is no flag " + in_quotes(name) + ".");
      names_window |= name == "--spec";
      names_drafter |= name == "--suffix-draft" || name == "--draft-file";
    }
  }
  if (names_drafter && !names_window) options.schedule.window = kDefaultWindow;
  options.schedule.prompt_logits = !options.logits_file.empty();

  if (options.model.empty()) throw bad_usage("Name a GGUF file with --model.");
  if (options.resident) return options;
  if (!options.prompt_tokens && options.tokens_file.empty()) throw bad_usage("Give --n-prompt or --tokens-file.");
  if (!options.generated_tokens) throw bad_usage("Say how many tokens to generate with --n-gen.");
  return options;
}

void fit_to_model(Options& options, const Model& model) {
  if (!model.experts.count && !options.expert_flag.empty())
    throw bad_usage(options.expert_flag + " is for models with experts, and this one has none.");
  if (!options.schedule.chunk) options.schedule.chunk = model.experts.count ? kDefaultChunkWithExperts : kDefaultChunk;
  options.stream.prefetch = std::min(options.stream.prefetch, model.experts.count);
}

}  // namespace aiglab
