"""What no plain NumPy or SciPy script does, timed alone on a short and a long recording."""

from dataclasses import replace
from functools import partial

import numpy as np
from cases.gear import MACHINE, RATE, recording
from timing import Case

import shaftwise as sw
from shaftwise.features.recipe import Recipe


def _features(made, name):
    recipe = Recipe(window={"turns": 30}, features=[name], machine=MACHINE)
    return recipe.measure(recipe.cut(replace(made, bearing="6205")))


def others():
    for seconds in (4, 60):
        made = recording(seconds)
        signal = {"x": made.samples, "rate": RATE, "rpm": 1800}
        for work, call in {
            "Angle from a mesh": partial(
                sw.angle_from_mesh, **signal, mesh_orders=MACHINE.mesh_orders
            ),
            "Gear evidence": partial(sw.gear_evidence, made, MACHINE),
            "Diagnose a bearing": partial(sw.diagnose, **signal, bearing="6205"),
            "Diagnose a gearbox": partial(sw.diagnose_recording, made, MACHINE),
            "Signature features": partial(_features, made, "signature"),
            "Bearing features": partial(_features, made, "bearing"),
        }.items():
            yield Case(work=f"{work}, {seconds} s at 51.2 kHz", ours=call)
    for rows in (200, 20_011):
        X = np.random.default_rng(0).normal(size=(rows, 100))
        for model in (sw.SignatureClassifier(), sw.EvidenceClassifier()):
            work = f"{type(model).__name__}, fit, {rows:,} x 100"
            yield Case(work=work, ours=partial(model.fit, X, X[:, :4].argmax(axis=1)))
