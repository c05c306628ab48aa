"""MATLAB files: versions 4 to 7 through SciPy, and 7.3 through h5py."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from shaftwise.recordings.channel import Channel
from shaftwise.recordings.formats.arrays import channels_of

Named = Iterator[tuple[str, NDArray[Any]]]


def read(path: Path) -> list[Channel]:
    """Each numeric vector and matrix column, however deep in structs and cells."""
    return channels_of(variables(path), path)


def variables(path: Path) -> dict[str, NDArray[Any]]:
    """Every array by its dotted name. Cells and struct arrays count from 1: ``runs.2.x``."""
    with path.open("rb") as stream:
        if stream.read(10) == b"MATLAB 7.3":
            import h5py

            with h5py.File(path) as file:
                names = [name for name in file if not name.startswith("#")]
                return dict(pair for name in names for pair in _from_hdf5(name, file[name]))
    from scipy.io import loadmat

    stored = {name: v for name, v in loadmat(path).items() if not name.startswith("__")}
    return dict(pair for name, value in stored.items() for pair in _from_scipy(name, value))


def _numbered(name: str, items: NDArray[Any]) -> Iterator[tuple[str, Any]]:
    for place, item in enumerate(items, 1):
        yield f"{name}.{place}" if len(items) > 1 else name, item


def _from_scipy(name: str, value: Any) -> Named:
    if type(value) is not np.ndarray:  # Sparse matrices, tables and other objects.
        return
    if not value.dtype.names and value.dtype != object:
        yield name, value
        return
    for path, item in _numbered(name, value.ravel(order="F")):
        if value.dtype.names:
            for field in value.dtype.names:
                yield from _from_scipy(f"{path}.{field}", item[field])
        else:
            yield from _from_scipy(path, item)


def _from_hdf5(name: str, node: Any) -> Named:
    import h5py

    kind = node.attrs.get("MATLAB_class", b"")
    if {"MATLAB_empty", "MATLAB_sparse", "MATLAB_object_decode"} & set(node.attrs):
        return
    if isinstance(node, h5py.Group):
        for field, child in node.items():
            # A struct array keeps each field as references that have no class of their own.
            if (
                "MATLAB_class" not in child.attrs
                and getattr(child, "dtype", None) == h5py.ref_dtype
            ):
                for path, reference in _numbered(name, child[()].ravel()):
                    yield from _from_hdf5(f"{path}.{field}", node.file[reference])
            else:
                yield from _from_hdf5(f"{name}.{field}", child)
    elif node.dtype == h5py.ref_dtype:
        for path, reference in _numbered(name, node[()].ravel()):
            yield from _from_hdf5(path, node.file[reference])
    elif kind == b"char":
        yield name, np.array("".join(map(chr, node[()].ravel())))
    elif node.dtype.names == ("real", "imag"):
        yield name, (node["real"] + 1j * node["imag"]).T
    else:
        yield name, node[()].T  # HDF5 lists MATLAB's dimensions backwards.
