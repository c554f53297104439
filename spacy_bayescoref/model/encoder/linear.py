"""The encoder's frozen linear layers, at the lowest precision that this machine runs fast."""

from typing import Any

import torch


def fastest_dtype(device: torch.device) -> torch.dtype:
    """Never float16, in which small gradients vanish."""
    if device.type == "cpu":
        features = torch.cpu.get_capabilities()
        is_native = any(features.get(name) for name in ("avx512_bf16", "amx_bf16", "bf16"))
    else:
        is_native = device.type == "cuda" and torch.cuda.is_bf16_supported(False)
    return torch.bfloat16 if is_native else torch.float32


class FrozenLinear:
    """Layers that share an input, as one. Gradients pass through it, but do not change it.

    A few inputs are always far larger than the rest, which 8 bits would round to nothing. A
    `sample` of inputs shows which, and half their excess moves to the weights (SmoothQuant).
    """

    def __init__(self, *layers: torch.nn.Linear, sample: torch.Tensor | None = None) -> None:
        weight = torch.cat([layer.weight for layer in layers])
        self.bias = torch.cat([layer.bias for layer in layers])
        self.outputs, self.inputs = weight.shape
        self.weight, self.steps, self.shrinking = weight.T, None, None
        if weight.device.type == "cpu" and torch.cpu.get_capabilities().get("avx512_vnni"):
            if sample is not None:
                sizes = sample.abs().amax(dim=0)
                self.shrinking = (sizes / sizes.median()).clamp(min=1).rsqrt()
                weight = weight / self.shrinking
            rounded, steps = _to_8_bits(weight.float())
            self.weight, self.steps = rounded.T.contiguous(), steps.T.to(weight.dtype)

    def __call__(self, inputs: torch.Tensor) -> torch.Tensor:
        if self.steps is None:
            return torch.addmm(self.bias, inputs, self.weight)
        return _Int8Product.apply(
            inputs if self.shrinking is None else inputs * self.shrinking, self
        )


class _Int8Product(torch.autograd.Function):
    """With a scale for each token and for each output. The gradient ignores the rounding."""

    @staticmethod
    def forward(context: Any, inputs: torch.Tensor, layer: Any) -> torch.Tensor:
        context.layer = layer
        rounded, steps = _to_8_bits(inputs)
        product = torch._int_mm(rounded, layer.weight).to(inputs.dtype).mul_(steps)
        return torch.addcmul(layer.bias, product, layer.steps, out=product)

    @staticmethod
    def backward(context: Any, *gradients: torch.Tensor) -> tuple[torch.Tensor, None]:
        layer, (d_outputs,) = context.layer, gradients
        return (d_outputs * layer.steps) @ layer.weight.to(d_outputs.dtype).T, None


def _to_8_bits(rows: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
    steps = rows.abs().amax(dim=1, keepdim=True).clamp(min=1e-8) / 126
    return (rows / steps).round_().to(torch.int8), steps
