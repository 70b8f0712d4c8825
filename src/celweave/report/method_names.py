"""What the report calls a normalization."""

_LABELS = {"none": "unnormalized", "nonlinear": "non-linear"}


def method_label(method: str) -> str:
    return _LABELS.get(method, method.replace("_", " "))
