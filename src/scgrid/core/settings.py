"""The base of everything that a user configures, and its validation messages."""

from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Self, TypeAlias

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    ValidationError,
    ValidationInfo,
    model_validator,
)

from scgrid.core.errors import InputError, unknown


class Settings(BaseModel):
    """A frozen set of named values that refuses unknown names with the near matches."""

    model_config = ConfigDict(
        frozen=True,
        extra="forbid",
        coerce_numbers_to_str=True,
        allow_inf_nan=False,
        ser_json_bytes="base64",
        val_json_bytes="base64",
        defer_build=True,
    )

    @classmethod
    def setting_names(cls) -> list[str]:
        return list(cls.model_fields)

    @model_validator(mode="before")
    @classmethod
    def _refuse_unknown_names(cls, values: Any) -> Any:
        if isinstance(values, Mapping):
            known = cls.setting_names()
            for name in values:
                if name not in known:
                    raise ValueError(unknown("setting", name, known))
        return values

    @classmethod
    def parse(cls, values: Any, *, where: str, folder: Path = Path()) -> Self:
        """Validate a user's values. Relative paths start from `folder`; `where` opens the message."""
        try:
            return cls.model_validate(values, context={"folder": folder})
        except ValidationError as error:
            raise InputError(f"{where}: {_explain(error)}") from None


def _explain(error: ValidationError) -> str:
    lines = []
    for problem in error.errors()[:5]:
        message = problem["msg"].removeprefix("Value error, ")
        if problem["type"] not in ("value_error", "missing"):
            message += f" (got {problem['input']!r:.80})"
        place = ".".join(str(step) for step in problem["loc"] if "[" not in str(step))
        lines.append(f"{place}: {message}" if place else message)
    return "\n  ".join(dict.fromkeys(lines))


def resolve_path(path: Path, info: ValidationInfo) -> Path:
    folder: Path = (info.context or {}).get("folder", Path())
    return (folder / path.expanduser()).absolute()


UserPath = Annotated[Path, AfterValidator(resolve_path)]
OneOrMore = BeforeValidator(lambda value: value if isinstance(value, list | tuple) else [value])
"""Marks a list setting that also takes a single value."""
Names: TypeAlias = Annotated[tuple[str, ...], OneOrMore, Field(min_length=1)]


class InputFile(Settings):
    """A small file given as a setting, such as markers. It travels, and enters task keys, by content."""

    name: str
    content: bytes

    @model_validator(mode="before")
    @classmethod
    def _read(cls, value: Any, info: ValidationInfo) -> Any:
        if not isinstance(value, str | Path):
            return value
        path = resolve_path(Path(value), info)
        try:
            return {"name": path.name, "content": path.read_bytes()}
        except OSError as error:
            raise ValueError(f"Cannot read {path}: {error.strerror}") from None
