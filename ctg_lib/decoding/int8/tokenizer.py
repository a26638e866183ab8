"""A converted model's tokenizer, loaded without transformers, whose import is most of a short command."""

import json
import re
from functools import cached_property
from pathlib import Path
from typing import Any

import tokenizers
from jinja2 import Template
from jinja2.sandbox import ImmutableSandboxedEnvironment

_CORE, _SETTINGS = "tokenizer.json", "tokenizer_settings.json"
_GENERATION_TAG = re.compile(r"({%[-+]?\s*(?:end)?)generation(\s*[-+]?%})")


class SavedTokenizer:
    """The few methods of a transformers tokenizer that decoding uses, under the same names."""

    def __init__(self, folder: Path) -> None:
        settings = json.loads((folder / _SETTINGS).read_bytes())
        self._core, self._named_tokens = (
            tokenizers.Tokenizer.from_file(str(folder / _CORE)),
            settings["named"],
        )
        self._core.no_truncation()
        self._core.no_padding()
        self.chat_template, self.all_special_ids = settings["chat_template"], settings["special_ids"]
        self.bos_token_id, self.eos_token_id = settings["bos_token_id"], settings["eos_token_id"]
        self.added_tokens_decoder = self._core.get_added_tokens_decoder()
        self.convert_ids_to_tokens = self._core.id_to_token

    @staticmethod
    def save(tokenizer: Any, folder: Path) -> None:
        """Save a transformers tokenizer in the form that this class loads."""
        settings = {
            "named": tokenizer.special_tokens_map,
            "chat_template": tokenizer.chat_template and tokenizer.get_chat_template(),
            "special_ids": tokenizer.all_special_ids,
            "bos_token_id": tokenizer.bos_token_id,
            "eos_token_id": tokenizer.eos_token_id,
        }
        (folder / _CORE).write_text(tokenizer.backend_tokenizer.to_str(), encoding="utf-8")
        (folder / _SETTINGS).write_text(json.dumps(settings), encoding="utf-8")

    def __len__(self) -> int:
        return self._core.get_vocab_size()

    def encode(self, text: str, add_special_tokens: bool = True, verbose: bool = False) -> list[int]:
        return self._core.encode(text, add_special_tokens=add_special_tokens).ids

    def decode(self, tokens: list[int], clean_up_tokenization_spaces: bool = False) -> str:
        return self._core.decode(tokens, skip_special_tokens=False)

    def apply_chat_template(self, messages: list[Any], **options: Any) -> str:
        return self._template.render(
            messages=messages, tools=None, documents=None, **self._named_tokens, **options
        )

    @cached_property
    def _template(self) -> Template:
        """Compiled as transformers does. Its `generation` tag only marks text, as a `with` block can."""
        environment = ImmutableSandboxedEnvironment(
            trim_blocks=True, lstrip_blocks=True, extensions=["jinja2.ext.loopcontrols"]
        )
        return environment.from_string(_GENERATION_TAG.sub(r"\1with\2", self.chat_template))
