"""A known load for an NVIDIA GPU, behind OpenAI's chat API. Needs PyTorch and nvidia-ml-py.

It holds 16 GiB of weights, and the model's name says what one token costs. GET /reference gives what the driver itself
counted, for check.js to hold the lab's figures against.
"""

import json
import sys
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pynvml
import torch

WIDTH = 16384
layers = [torch.randn(WIDTH, WIDTH, dtype=torch.bfloat16, device="cuda") for _ in range(32)]
one_token, many_tokens = (torch.randn(n, WIDTH, dtype=torch.bfloat16, device="cuda") for n in (1, 2048))
pynvml.nvmlInit()
gpu = pynvml.nvmlDeviceGetHandleByIndex(0)
turn = threading.Lock()
energy = []


def multiply(rows, count):
    for layer in layers[:count]:
        rows @ layer
    torch.cuda.synchronize()


def bursts():
    """Works for the first half of every 100 ms, which is the rhythm at which the board reads its own power."""
    while time.time() % 0.1 < 0.05:
        multiply(many_tokens, 1)
    time.sleep(0.1 - time.time() % 0.1)


TOKENS = {
    "decode": lambda: multiply(one_token, 32),
    "prefill": lambda: multiply(many_tokens, 8),
    "bursts": bursts,
}


def follow_energy_counter():
    while True:
        joules = pynvml.nvmlDeviceGetTotalEnergyConsumption(gpu) / 1000
        if not energy or joules != energy[-1][1]:
            energy.append((time.time(), joules))
        time.sleep(0.02)


class Handler(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def begin(self, status, kind):
        self.send_response(status)
        self.send_header("content-type", kind)
        self.end_headers()

    def do_GET(self):
        answers = {
            "/v1/models": lambda: {"data": [{"id": name} for name in TOKENS]},
            "/reference": lambda: {
                "energy": energy[:],
                "allocated_bytes": torch.cuda.memory_reserved(),
                "process_bytes": sum(own.usedGpuMemory or 0 for own in pynvml.nvmlDeviceGetComputeRunningProcesses(gpu)),
                "total_bytes": pynvml.nvmlDeviceGetMemoryInfo(gpu).total,
                "name": torch.cuda.get_device_name(),
                "driver": pynvml.nvmlSystemGetDriverVersion(),
            },
        }
        self.begin(200 if self.path in answers else 404, "application/json")
        self.wfile.write(json.dumps(answers.get(self.path, dict)()).encode())

    def event(self, **fields):
        self.wfile.write(f"data: {json.dumps(fields)}\n\n".encode())

    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["content-length"])))
        if self.path != "/v1/chat/completions":
            return self.begin(404, "text/plain")
        count = request.get("max_tokens") or request["max_completion_tokens"]
        self.begin(200, "text/event-stream")
        with turn:
            for _ in range(count):
                TOKENS[request["model"]]()
                self.event(choices=[{"delta": {"content": " word"}}])
        usage = {"prompt_tokens": len(json.dumps(request["messages"]).split()), "completion_tokens": count}
        self.event(choices=[{"delta": {}, "finish_reason": "length"}], usage=usage)
        self.wfile.write(b"data: [DONE]\n\n")


multiply(one_token, 1)
multiply(many_tokens, 1)
threading.Thread(target=follow_energy_counter, daemon=True).start()
ThreadingHTTPServer(("127.0.0.1", int(sys.argv[1])), Handler).serve_forever()
