"""Teaches papermill to write parameters as TypeScript."""

import json
import re

from papermill.engines import NBClientEngine
from papermill.models import Parameter
from papermill.translators import Translator, papermill_translators

__all__ = ["NBClientEngine", "TypeScriptTranslator"]

MAX_SAFE_INTEGER = 2**53 - 1

DECLARATION = re.compile(
    r"^(?:const|let|var)\s+(?P<name>[\w$]+)\s*(?::\s*(?P<type>[^=\n]+?)\s*)?=\s*(?P<default>.*?);?"
    r"(?:[ \t]+//[ \t]*(?P<help>.*))?$",
    re.MULTILINE,
)


class TypeScriptTranslator(Translator):
    @classmethod
    def translate_escaped_str(cls, value: object) -> str:
        return json.dumps(str(value))

    @classmethod
    def translate_none(cls, value: None) -> str:
        return "null"

    @classmethod
    def translate_int(cls, value: int) -> str:
        # A number would round it in silence.
        return f"{value}n" if abs(value) > MAX_SAFE_INTEGER else str(value)

    @classmethod
    def translate_float(cls, value: float) -> str:
        return json.dumps(value)

    @classmethod
    def translate_list(cls, value: list) -> str:
        return "[" + ", ".join(map(cls.translate, value)) + "]"

    @classmethod
    def translate_dict(cls, value: dict) -> str:
        return "{" + ", ".join(f"{cls.translate_str(key)}: {cls.translate(item)}" for key, item in value.items()) + "}"

    @classmethod
    def comment(cls, text: str) -> str:
        return f"// {text}".strip()

    @classmethod
    def assign(cls, name: str, value: str) -> str:
        if not name.replace("$", "_").isidentifier():
            raise ValueError(f"The parameter name {name!r} is not a TypeScript identifier")
        return f"let {name} = {value};"

    @classmethod
    def inspect(cls, parameters_cell: dict) -> list[Parameter]:
        return [
            Parameter(found["name"], found["type"] or "None", found["default"], found["help"] or "")
            for found in DECLARATION.finditer(parameters_cell["source"])
        ]


papermill_translators.register("kindling", TypeScriptTranslator)
