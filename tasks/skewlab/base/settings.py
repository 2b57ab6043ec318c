"""Typed settings read from YAML, with short errors for mistakes."""

import io
from collections.abc import Mapping
from pathlib import Path
from typing import Any, Self

from pydantic import BaseModel, ConfigDict, ValidationError, model_validator

from skewlab.base.errors import SkewlabError, unknown


class Settings(BaseModel):
    """Base of every block in `params.yaml`: frozen, and strict about key names."""

    model_config = ConfigDict(frozen=True, extra="forbid", coerce_numbers_to_str=True, defer_build=True)

    @model_validator(mode="before")
    @classmethod
    def _known_keys(cls, value: Any) -> Any:
        if isinstance(value, Mapping):
            for key in value:
                if key not in cls.model_fields:
                    raise ValueError(unknown("key", str(key), cls.model_fields))
        return value

    @classmethod
    def parse(cls, value: Any, where: str) -> Self:
        """Validate `value`; `where` says in the error which file or block it came from."""
        try:
            return cls.model_validate(value)
        except ValidationError as error:
            first = error.errors()[0]
            place = ".".join(str(step) for step in first["loc"])
            message = first["msg"].removeprefix("Value error, ")
            raise SkewlabError(": ".join(filter(None, [where, place, message]))) from None


def read_yaml(path: Path) -> Any:
    """Read YAML 1.2 with the parser that DVC uses, so that both see `1e-3` as one number."""
    from ruamel.yaml import YAML, YAMLError

    try:
        return YAML(typ="safe").load(path)
    except YAMLError as error:
        raise SkewlabError(f"{path.name} is not valid YAML: {' '.join(str(error).split())}") from None


def dump_yaml(value: Any) -> str:
    from ruamel.yaml import YAML

    yaml, text = YAML(typ="safe"), io.StringIO()
    yaml.default_flow_style, yaml.width = None, 110
    yaml.representer.sort_base_mapping_type_on_output = False
    yaml.representer.ignore_aliases = lambda _: True
    yaml.dump(value, text)
    return text.getvalue()
