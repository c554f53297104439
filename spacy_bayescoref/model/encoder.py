"""What a frozen pretrained encoder says of mentions and of their pairs.

A mention gets the states of its words from the middle layers, where reference is best encoded.
A pair gets the attention that each head pays from one mention's head word to the other's.
"""

from collections.abc import Iterator, Sequence
from functools import cache
from typing import Any, NamedTuple

import numpy as np
import torch
import transformers
from thinc.api import get_torch_default_device

from ..errors import BayescorefError
from .table import MentionTable

WINDOW = 350  # word pieces
LEFT_CONTEXT = 48
_AVERAGED_LAYERS = 3
_CPU_BATCH, _GPU_BATCH = 2, 32  # windows


class Window(NamedTuple):
    start: int
    own_start: int  # pieces from here on take their states from this window
    end: int


def windows(count: int) -> Iterator[Window]:
    """Of even size, so that the last is no stub."""
    parts = max(1, -(-(count - LEFT_CONTEXT) // (WINDOW - LEFT_CONTEXT)))
    step = -(-max(0, count - LEFT_CONTEXT) // parts)
    for part in range(parts):
        start = part * step
        yield Window(
            start, start + LEFT_CONTEXT * (part > 0), min(count, start + LEFT_CONTEXT + step)
        )


class Encoder:
    def __init__(self, name: str, layers: int, device: torch.device) -> None:
        self.device = device
        self.tokenizer = _pretrained(transformers.AutoTokenizer, name)
        self.model = _pretrained(
            transformers.AutoModel,
            name,
            num_hidden_layers=layers,
            add_pooling_layer=False,
            attn_implementation="eager",  # the fused kernels do not return their attention
            use_safetensors=True,
            dtype=_fastest_dtype(device),
        ).to(device)
        if device.type == "cpu" and torch.cpu.get_capabilities().get("avx512_vnni"):
            _use_8_bits(self.model)
        self.width = self.model.config.hidden_size
        self.head_count = layers * self.model.config.num_attention_heads

    def describe(self, table: MentionTable, words: Sequence[str]) -> tuple[np.ndarray, np.ndarray]:
        """[mention, 2 · width] and [pair, 2 · heads]. `words` have their trailing spaces."""
        ids, pieces = self._pieces(words)
        rows, pairs = table.rows, table.pairs
        heads = pieces[rows["head"]]
        own, other = heads[pairs.anaphors], heads[pairs.antecedents]
        later, earlier = np.maximum(own, other), np.minimum(own, other)
        by_place = np.argsort(later, kind="stable")
        places = later[by_place]
        states = np.zeros((len(ids), self.width), np.float16)
        attention = np.zeros((len(own), 2, self.head_count), np.uint8)
        for window, hidden, maps in self._run(ids):
            first = 1 - window.start  # the place of piece 0, after the opening token
            kept = hidden[window.own_start + first : window.end + first]
            states[window.own_start : window.end] = kept.half().cpu().numpy()
            low, high = np.searchsorted(places, [window.own_start, window.end])
            seen = by_place[low:high][earlier[by_place[low:high]] >= window.start]
            i, j = (torch.as_tensor(side[seen] + first) for side in (own, other))
            paid = torch.stack([torch.cat([m[:, a, b] for m in maps]) for a, b in ((i, j), (j, i))])
            # The root spreads out the small values, which is where most of the signal is.
            attention[seen] = (255 * paid.float().sqrt()).permute(2, 0, 1).byte().cpu().numpy()
        edges = states[pieces[rows["start"]]] + states[pieces[rows["end"] - 1]]
        return np.hstack([2 * states[heads], edges]), attention.reshape(-1, 2 * self.head_count)

    def _pieces(self, words: Sequence[str]) -> tuple[list[int], np.ndarray]:
        """The word pieces, and each word's first piece. Any whitespace counts as a space."""
        parts, is_spaced = [], True
        for word in words:
            parts.append((" " * (not is_spaced)) if word.isspace() else word)
            is_spaced = word[-1].isspace()
        starts = np.cumsum([0, *map(len, parts)])[:-1]
        text = "".join(parts).encode(errors="replace").decode()
        encoded = self.tokenizer(
            text, add_special_tokens=False, return_offsets_mapping=True, verbose=False
        )
        ids = encoded["input_ids"] or [self.tokenizer.unk_token_id]
        ends = [end for _, end in encoded["offset_mapping"]]
        return ids, np.minimum(np.searchsorted(ends, starts, side="right"), len(ids) - 1)

    def _run(self, ids: list[int]) -> Iterator[tuple[Window, torch.Tensor, list[torch.Tensor]]]:
        """Each window, its states, and each layer's attention."""
        tokenizer, every = self.tokenizer, list(windows(len(ids)))
        size = _CPU_BATCH if self.device.type == "cpu" else _GPU_BATCH
        for first in range(0, len(every), size):
            batch = every[first : first + size]
            lines = [
                [tokenizer.cls_token_id, *ids[w.start : w.end], tokenizer.sep_token_id]
                for w in batch
            ]
            inputs = tokenizer.pad({"input_ids": lines}, return_tensors="pt", verbose=False)
            with torch.inference_mode():
                output = self.model(
                    **inputs.to(self.device), output_hidden_states=True, output_attentions=True
                )
            # A few dimensions are a hundred times the rest, and say nothing.
            hidden = torch.stack(output.hidden_states[-_AVERAGED_LAYERS:]).mean(0).clamp(-2, 2)
            for row, window in enumerate(batch):
                yield window, hidden[row], [layer[row] for layer in output.attentions]


class _Int8Linear(torch.nn.Module):
    """A linear layer on 8-bit integers, with a scale for each token and for each output."""

    def __init__(self, layer: torch.nn.Linear) -> None:
        super().__init__()
        weight, steps = _to_8_bits(layer.weight.detach().float())
        self.weight, self.steps, self.bias = weight.T.contiguous(), steps.T, layer.bias.detach()

    def forward(self, inputs: torch.Tensor) -> torch.Tensor:
        rounded, steps = _to_8_bits(inputs.flatten(0, -2))
        product = torch._int_mm(rounded, self.weight).to(inputs.dtype).mul_(steps)
        return torch.addcmul(self.bias, product, self.steps.to(inputs.dtype)).unflatten(
            0, inputs.shape[:-1]
        )


def _to_8_bits(rows: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
    steps = rows.abs().amax(dim=1, keepdim=True).clamp(min=1e-8) / 126
    return (rows / steps).round_().to(torch.int8), steps


def _use_8_bits(model: torch.nn.Module) -> None:
    for parent in list(model.modules()):
        for name, child in parent.named_children():
            # Attention's own projections stay exact: the pairs' features come from them.
            if isinstance(child, torch.nn.Linear) and name not in ("query", "key"):
                setattr(parent, name, _Int8Linear(child))


def load_encoder(name: str, layers: int) -> Encoder:
    """On the GPU if spaCy is using one. Components of one process share it."""
    return _cached_encoder(name, layers, get_torch_default_device())


_cached_encoder = cache(Encoder)


def _fastest_dtype(device: torch.device) -> torch.dtype:
    if device.type != "cpu":
        return torch.float16
    features = torch.cpu.get_capabilities()
    is_native = any(features.get(name) for name in ("avx512_bf16", "amx_bf16", "bf16"))
    return torch.bfloat16 if is_native else torch.float32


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
