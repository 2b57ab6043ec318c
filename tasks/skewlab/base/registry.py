"""Looking up components by the names that `params.yaml` gives them."""

import pkgutil
from collections.abc import Mapping
from typing import Any

from skewlab.base.errors import SkewlabError, unknown


def look_up(kind: str, name: str, registry: Mapping[str, str], package: str) -> Any:
    """A registry maps names to `module:Class` within `package`, so only what is used gets imported."""
    if name not in registry:
        raise unknown(kind, name, registry)
    return pkgutil.resolve_name(f"{package}.{registry[name]}")


def import_class(path: str, needs: str, kind: str) -> type:
    """Another library's class by import path, if it has the method that its role `needs`."""
    try:
        found = pkgutil.resolve_name(path)
    except (ImportError, AttributeError, ValueError) as error:
        raise SkewlabError(
            f"Cannot import {path!r} ({error}). Give the {kind} as package.module.Class."
        ) from None
    if not isinstance(found, type) or not hasattr(found, needs):
        raise SkewlabError(f"{path!r} is not a {kind}: it must be a class with a `{needs}` method.")
    return found


def configured(cls: type, options: Mapping[str, Any], **defaults: Any) -> Any:
    """A scikit-learn style estimator with `options`, and those `defaults` that it has parameters for."""
    try:
        estimator = cls()
    except TypeError:
        raise SkewlabError(
            f"{cls.__name__} needs other estimators as arguments. Wrap it in a class."
        ) from None
    known = estimator.get_params()
    for key in options:
        if key not in known:
            raise unknown(f"option of {cls.__name__}", key, known)
    return estimator.set_params(
        **{key: value for key, value in defaults.items() if key in known} | dict(options)
    )
