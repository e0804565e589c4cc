"""Writes checkpoints.json: small seeded checkpoints in the layout that is published, and transformers' logits for them.

    pip install torch transformers && python generate.py

Weights are not stored. They come from a seeded generator that test/models/support/checkpoint.ts repeats, value for value.
"""

import json
import zlib
from pathlib import Path

import numpy as np
import torch
from transformers import AutoConfig, AutoModelForCausalLM
from transformers.integrations.mxfp4 import convert_moe_packed_tensors

PROMPT_LENGTH, EVERY, KEPT_LOGITS = 280, 31, 24
BASE = dict(
    hidden_size=64, intermediate_size=96, num_attention_heads=4, num_key_value_heads=2, head_dim=32, vocab_size=640,
    max_position_embeddings=512, rms_norm_eps=1e-3,
)  # fmt: skip
YARN = dict(rope_type="yarn", factor=4.0, original_max_position_embeddings=128)
GEMMA3 = dict(model_type="gemma3_text", sliding_window=20, rope_theta=1000.0, rope_local_base_freq=50.0)
GEMMA4 = dict(
    model_type="gemma4_text", sliding_window=20, final_logit_softcapping=3.0, vocab_size_per_layer_input=640,
    rope_parameters=dict(
        sliding_attention=dict(rope_type="default", rope_theta=50.0),
        full_attention=dict(rope_type="proportional", partial_rotary_factor=0.25, rope_theta=1000.0),
    ),
)  # fmt: skip
GPT_OSS = dict(
    model_type="gpt_oss", num_hidden_layers=2, sliding_window=20, num_local_experts=5, num_experts_per_tok=2, rope_theta=1000.0
)  # fmt: skip
WINDOW_THEN_FULL = ["sliding_attention", "full_attention"]

CHECKPOINTS = {
    "qwen3-yarn": ("qwen2", dict(model_type="qwen3", num_hidden_layers=2, rope_theta=1000.0, rope_scaling=YARN)),
    # Its caps are low enough for these weights to reach them.
    "gemma2": ("gemma", dict(
        model_type="gemma2", num_hidden_layers=2, sliding_window=20, rope_theta=1000.0, query_pre_attn_scalar=32,
        attn_logit_softcapping=4.0, final_logit_softcapping=3.0,
    )),
    "gemma3": ("gemma", dict(
        GEMMA3, num_hidden_layers=3, sliding_window_pattern=3, query_pre_attn_scalar=32,
        rope_scaling=dict(rope_type="linear", factor=8.0),
    )),
    # As E2B: embeddings for each layer, and shared caches. Its window is longer than a span of the engine's cache.
    "gemma4-small": ("gemma", dict(
        GEMMA4, num_hidden_layers=4, layer_types=2 * WINDOW_THEN_FULL, sliding_window=150, global_head_dim=64,
        hidden_size_per_layer_input=32, num_kv_shared_layers=2, use_double_wide_mlp=True,
    )),
    # As 26B-A4B: experts, keys that are values, and heads of 512.
    "gemma4-experts": ("gemma", dict(
        GEMMA4, num_hidden_layers=2, layer_types=WINDOW_THEN_FULL, num_attention_heads=2, global_head_dim=512,
        hidden_size_per_layer_input=0, attention_k_eq_v=True, num_global_key_value_heads=1, enable_moe_block=True,
        num_experts=5, top_k_experts=2, moe_intermediate_size=32,
    )),
    "gpt-oss": ("gpt-4o", dict(GPT_OSS, rope_scaling=dict(YARN, truncate=False, beta_fast=8.0))),
    "gpt-oss-mxfp4": ("gpt-4o", dict(GPT_OSS, rope_scaling=YARN, quantization_config=dict(quant_method="mxfp4"))),
    # Its first end token is in the prompt. With many heads, no two of the indexer's scores tie at 0.
    "qwen4exp": ("qwen35", dict(
        model_type="qwen4_exp_text", num_hidden_layers=3, layer_types=2 * ["linear_attention"] + ["full_attention"],
        head_dim=64, rope_parameters=dict(rope_type="default", rope_theta=100.0, partial_rotary_factor=0.25, mrope_section=[3, 3, 2]),
        linear_num_key_heads=2, linear_num_value_heads=6, linear_key_head_dim=32, linear_value_head_dim=32,
        linear_conv_kernel_dim=4, output_gate_type="sigmoid", num_experts=5, num_experts_per_tok=2, moe_intermediate_size=32,
        shared_expert_intermediate_size=96, hc_count=3, hc_lowrank=32, ple_layer_ids=[2], heads_per_ngram=1,
        ngram_vocab_size_base=100, split_ngram_parts=3, eos_token_id=[368, 5], indexer_n_heads=12, indexer_kv_heads=1,
        indexer_head_dim=32, indexer_budget=96, indexer_compress_ratio=4,
    )),
}  # fmt: skip


def uniform(seed, count):
    """seededRandom of lab/base/random.ts."""
    x = np.uint32(seed) + np.arange(1, count + 1, dtype=np.uint32) * np.uint32(0x9E3779B9)
    x = (x ^ (x >> 16)) * np.uint32(0x21F0AAAD)
    x = (x ^ (x >> 15)) * np.uint32(0x735A2D97)
    return (x ^ (x >> 15)) / 2**32


def seeded(name, shape):
    """Every float type that a checkpoint may have holds these exactly."""
    drawn = torch.tensor(uniform(zlib.crc32(name.encode()), int(np.prod(shape)))).reshape(shape)
    if name.endswith("_blocks"):
        return (drawn * 256).to(torch.uint8)
    if name.endswith("_scales"):
        return (120 + drawn * 4).to(torch.uint8)
    steps = (drawn * 64).floor() - 32
    # Large enough to reach gpt-oss's clamp, and for a sink to take weight.
    if name.endswith(("gate_up_proj_bias", "sinks")):
        return steps / 4
    # Routers get wide margins, so that rounding changes no choice.
    if name.endswith("router.scale"):
        return steps / 8 + 16
    return steps / 128 + ("norm" in name or "scal" in name)


def fill(model, is_packed):
    """Returns the shapes of the checkpoint's tensors, and the values of those that hold whole numbers."""
    shapes, integers = {}, {}
    for name, weight in model.state_dict().items():
        if name == "lm_head.weight" and model.config.tie_word_embeddings:
            continue
        if is_packed and name.endswith("_proj"):
            experts, columns, rows = weight.shape
            packed = {f"{name}_blocks": [experts, rows, columns // 32, 16], f"{name}_scales": [experts, rows, columns // 32]}
            weight.copy_(convert_moe_packed_tensors(*(seeded(*part) for part in packed.items()), dtype=torch.float32))
            shapes.update(packed)
        elif name.endswith("ngram_embedding.weight"):
            for index, part in enumerate(weight.chunk(model.config.split_ngram_parts)):
                part_name = name.replace(".weight", f".shard_{index}.weight")
                part.copy_(seeded(part_name, part.shape))
                shapes[part_name] = list(part.shape)
        elif weight.dtype == torch.int64:
            shapes[name], integers[name] = list(weight.shape), [str(number) for number in weight.tolist()]
        else:
            weight.copy_(seeded(name, weight.shape))
            shapes[name] = list(weight.shape)
    return shapes, integers


def reference(tokenizer, changes):
    config = {**BASE, **changes}
    settings = json.loads(json.dumps(config))
    is_packed = settings.pop("quantization_config", None) is not None
    model = AutoModelForCausalLM.from_config(AutoConfig.for_model(**settings), dtype=torch.float32, attn_implementation="eager")
    shapes, integers = fill(model.eval(), is_packed)
    logits = model(PROMPT[None]).logits[0, :, :KEPT_LOGITS]
    kept = {at: [round(x, 4) for x in logits[at].tolist()] for at in range(0, PROMPT_LENGTH, EVERY)}
    return dict(config=config, tokenizer=tokenizer, shapes=shapes, logits=kept) | (dict(integers=integers) if integers else {})


torch.set_grad_enabled(False)
PROMPT = torch.tensor([int(300 + 290 * x) for x in uniform(3, PROMPT_LENGTH)])
lines = [f"{json.dumps(name)}:{json.dumps(reference(*each), separators=(',', ':'))}" for name, each in CHECKPOINTS.items()]
(Path(__file__).parent / "checkpoints.json").write_text("{\n" + ",\n".join(lines) + "\n}\n")
