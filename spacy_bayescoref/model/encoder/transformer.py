"""A pretrained BERT-like encoder, whose upper layers take low-rank adapters (Hu et al. 2022).

Windows are laid end to end, with no padding: only attention needs to tell them apart.
"""

from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from typing import Any

import torch
import transformers
from thinc.api import get_torch_default_device
from torch.nn.functional import gelu

from ...errors import BayescorefError
from .linear import FrozenLinear, fastest_dtype
from .windows import Window

_AVERAGED_LAYERS = 3
_SAMPLE = 'The mayor said on Monday that she would not sign the 12 laws, and "I" was glad. Why?'

Weights = Mapping[str, torch.Tensor]


class Layer:
    def __init__(self, number: int, source: Any, sample: torch.Tensor) -> None:
        attention = source.attention.self
        self.number, self.heads = number, attention.num_attention_heads
        self.norms = source.attention.output.LayerNorm, source.output.LayerNorm
        self.linears = {
            "ask": FrozenLinear(attention.query, attention.key, attention.value, sample=sample),
            "mix": FrozenLinear(source.attention.output.dense),
            "widen": FrozenLinear(source.intermediate.dense, sample=sample),
            "narrow": FrozenLinear(source.output.dense),
        }

    def adapter_shapes(self, rank: int) -> Iterator[tuple[str, tuple[int, int]]]:
        for name, linear in self.linears.items():
            yield f"{name}_{self.number}_down", (linear.inputs, rank)
            yield f"{name}_{self.number}_up", (rank, linear.outputs)

    def __call__(
        self, states: torch.Tensor, lengths: list[int], adapters: Weights | None = None
    ) -> tuple[torch.Tensor, list[torch.Tensor]]:
        """The next states, and each window's attention as [head, from, to]."""

        def linear(name: str, inputs: torch.Tensor) -> torch.Tensor:
            outputs = self.linears[name](inputs)
            if adapters is None:
                return outputs
            down, up = (adapters[f"{name}_{self.number}_{part}"] for part in ("down", "up"))
            return outputs.addmm_(inputs @ down, up)

        mixed, maps = [], []
        for window in linear("ask", states).split(lengths):
            queries, keys, values = window.unflatten(1, (3, self.heads, -1)).permute(1, 2, 0, 3)
            maps.append((queries * queries.shape[-1] ** -0.5 @ keys.mT).softmax(-1))
            mixed.append((maps[-1] @ values).transpose(0, 1))
        states = self.norms[0](linear("mix", torch.cat(mixed).flatten(1)).add_(states))
        return self.norms[1](linear("narrow", gelu(linear("widen", states))).add_(states)), maps


class Transformer:
    def __init__(self, name: str, frozen: int, tuned: int, device: torch.device) -> None:
        self.device, self.dtype = device, fastest_dtype(device)
        self.tokenizer = _pretrained(transformers.AutoTokenizer, name)
        options = {"num_hidden_layers": frozen + tuned, "use_safetensors": True}
        model = _pretrained(transformers.AutoModel, name, dtype=self.dtype, **options)
        if model.config.model_type not in ("bert", "roberta", "xlm-roberta"):
            raise BayescorefError(
                f"The encoder {name!r} is of the type {model.config.model_type!r}. "
                "Give a BERT, a RoBERTa or an XLM-RoBERTa."
            )
        model.to(device).requires_grad_(False)
        self.width, self.embeddings = model.config.hidden_size, model.embeddings
        sample = self.tokenizer(_SAMPLE, return_tensors="pt").to(device)
        states = torch.cat(model(**sample, output_hidden_states=True).hidden_states)
        layers = [
            Layer(number, layer, states[number : number + 2].flatten(0, 1))
            for number, layer in enumerate(model.encoder.layer)
        ]
        self.frozen, self.tuned = layers[:frozen], layers[frozen:]

    def frozen_states(self, windows: Sequence[Window]) -> torch.Tensor:
        lines = (torch.tensor([window.ids], device=self.device) for window in windows)
        states = torch.cat([self.embeddings(input_ids=line)[0] for line in lines])
        for layer in self.frozen:
            states, _ = layer(states, [len(window.ids) for window in windows])
        return states

    def tuned_states(
        self, states: torch.Tensor, lengths: list[int], adapters: Weights
    ) -> tuple[torch.Tensor, list[tuple[torch.Tensor, ...]]]:
        """The mean of the last few layers' states, and each window's attention in each layer."""
        every, attention = [], []
        for layer in self.tuned:
            states, maps = layer(states, lengths, adapters)
            every.append(states)
            attention.append(maps)
        # A few dimensions are a hundred times the rest, and say nothing.
        mean = torch.stack(every[-_AVERAGED_LAYERS:]).mean(0).clamp(-2, 2)
        return mean, list(zip(*attention, strict=True))


def load_transformer(name: str, frozen: int, tuned: int) -> Transformer:
    """On the GPU if spaCy is using one. Components of one process share it."""
    return _cached_transformer(name, frozen, tuned, get_torch_default_device())


_cached_transformer = cache(Transformer)


def _pretrained(kind: Any, name: str, **options: Any) -> Any:
    """From a folder or the local cache; the hub is asked only for what is not there."""
    verbosity = transformers.logging.get_verbosity()
    transformers.logging.set_verbosity_error()  # it would list the layers that we leave out
    has_bars = transformers.logging.is_progress_bar_enabled()
    transformers.logging.disable_progress_bar()
    try:
        for is_local in (True, False):
            try:
                return kind.from_pretrained(name, local_files_only=is_local, **options)
            except (OSError, ValueError) as error:
                cause = str(error).splitlines()[0]
                if has_bars:  # a download shows its progress
                    transformers.logging.enable_progress_bar()
    finally:
        transformers.logging.set_verbosity(verbosity)
        if has_bars:
            transformers.logging.enable_progress_bar()
    raise BayescorefError(
        f"The encoder {name!r} could not be loaded ({cause}). Connect to Hugging Face once, or "
        "set encoder= to a folder that holds it."
    )
