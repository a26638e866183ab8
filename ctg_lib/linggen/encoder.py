"""The attribute encoder (Elgaar and Amiri, section 3.1). The paper gives no widths, so those are ours."""

import torch
from torch import Tensor, nn

LAYERS, HEADS = 2, 5


class AttributeEncoder(nn.Module):
    """Turns any subset of the attributes' z-scores into one vector."""

    def __init__(self, attributes: int, width: int, output_width: int) -> None:
        super().__init__()
        self.scalar = nn.Linear(1, width)
        self.types = nn.Embedding(attributes, width)
        layer = nn.TransformerEncoderLayer(width, HEADS, 2 * width, dropout=0.0, batch_first=True)
        self.layers = nn.TransformerEncoder(layer, LAYERS, enable_nested_tensor=False)
        self.projection = nn.Linear(width, output_width)
        # Training then starts from the base model itself.
        nn.init.zeros_(self.projection.weight)
        nn.init.zeros_(self.projection.bias)

    def forward(self, values: Tensor, visible: Tensor) -> Tensor:
        """Encode the visible z-scores as (batch, output_width).

        `values` and `visible` are (batch, attributes), and each row must show at least one attribute.
        """
        hidden = ~visible
        # Zero is the mean and not "absent", so hidden attributes must also leave attention and pooling.
        embedded = self.scalar(values.masked_fill(hidden, 0)[..., None]) + self.types.weight
        encoded = self.layers(embedded, src_key_padding_mask=hidden)  # (batch, attributes, width)
        pooled = encoded.masked_fill(hidden[..., None], -torch.inf).amax(dim=1)
        # Maxima share a large offset that would drown the signal. Taking it off is still a linear projection.
        return self.projection(pooled - pooled.mean(dim=-1, keepdim=True))
