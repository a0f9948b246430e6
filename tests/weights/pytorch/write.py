"""Writes the files beside it with a real PyTorch, and `loaded.json` from what PyTorch then loads. Values are made up.

In an environment with torch: python tests/weights/pytorch/write.py
"""

import json
from pathlib import Path

import torch
from torch import nn

HERE = Path(__file__).parent


class Net(nn.Module):
    def __init__(self):
        super().__init__()
        self.embed, self.norm, self.head = nn.Embedding(6, 4), nn.BatchNorm1d(4), nn.Linear(4, 6)
        self.head.weight = self.embed.weight

    def forward(self, ids):
        return self.head(self.norm(self.embed(ids)))


def training_state(net):
    flat = torch.arange(24.0)
    odd = {
        "half": torch.tensor([1, float("inf"), 0], dtype=torch.float16),
        "brain": torch.tensor([[float("nan"), -0.0]], dtype=torch.bfloat16),
        "flags": torch.tensor([True, False]),
        "empty": torch.zeros(0, 3),
        "front": flat[:8].view(2, 4).t(),
        "back": flat[8:],
        "gaps": torch.ones(4, 4)[:, :2],
    }
    return {"epoch": 3, "model": net.state_dict(), "odd": odd, "moments": [torch.ones(2), nn.Parameter(torch.ones(3))]}


def tensors(value, name=""):
    if isinstance(value, torch.Tensor):
        numbers = value.detach().float()
        counts = [int((~numbers.isfinite()).sum()), int((numbers == 0).sum())]
        return {name: [str(value.dtype).removeprefix("torch."), list(value.shape), *counts]}
    members = value.state_dict() if isinstance(value, nn.Module) else value
    pairs = members.items() if isinstance(members, dict) else enumerate(members) if isinstance(members, list) else ()
    return {found: facts for key, each in pairs for found, facts in tensors(each, f"{name}.{key}".lstrip(".")).items()}


if __name__ == "__main__":
    torch.manual_seed(0)
    net = Net()
    newer_types = {
        "f8": torch.tensor([0.5, float("nan"), 0]).to(torch.float8_e4m3fn),
        "u16": torch.ones(2).to(torch.uint16),
    }
    torch.save(training_state(net) | newer_types, HERE / "zip.pt")
    torch.save(training_state(net), HERE / "older.pth", _use_new_zipfile_serialization=False)
    torch.save(net, HERE / "module.pt", pickle_protocol=4)
    loaded = {
        name: tensors(torch.load(HERE / name, weights_only=False)) for name in ("zip.pt", "older.pth", "module.pt")
    }
    lines = (f" {json.dumps(name)}: {json.dumps(facts)}" for name, facts in loaded.items())
    (HERE / "loaded.json").write_text("{\n" + ",\n".join(lines) + "\n}\n")
