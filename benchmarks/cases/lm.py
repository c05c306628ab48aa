"""Levenberg-Marquardt through ``fit``, against NumPy and torch-levenberg-marquardt."""

from collections.abc import Iterator
from functools import partial

import numpy as np
from scipy.linalg import LinAlgError, cho_factor, cho_solve
from scipy.linalg.blas import dsyrk
from timing import Case

import shaftwise as sw
from shaftwise.shallow.network import ShallowNetwork, random_layers

NUMPY = "NumPy Jacobian, dsyrk, Cholesky"


def problem(rows, inputs, outputs):
    """Already standardised, so that the peers solve the same problem without scaling."""
    generator = np.random.default_rng(rows)
    X = generator.normal(size=(rows, inputs))
    Y = np.sin(2 * X @ generator.normal(size=(inputs, outputs)) / inputs**0.5)
    Y += 0.2 * generator.normal(size=Y.shape)
    return (X - X.mean(0)) / X.std(0), (Y - Y.mean(0)) / Y.std(0)


def start(inputs, hidden, outputs):
    """The weights that ``random_state=0`` starts from."""
    layers = random_layers(inputs, hidden, outputs, np.random.default_rng(0))
    return ShallowNetwork(**layers, centre=np.zeros(inputs), gain=np.ones(inputs))


def fit(X, Y, hidden, steps, threads=1):
    model = sw.LMRegressor(
        hidden=hidden,
        damping="nielsen",
        max_iter=steps,
        tol=0,
        validation_fraction=0,
        n_restarts=1,
        n_jobs=threads,
        random_state=0,
    ).fit(X, Y)
    return model.n_iter_, model.history_["loss"][-1]


def fill_jacobian(J, x, a, V):
    """J is weights x outputs x rows, so that every product runs along contiguous rows."""
    units, outputs = len(a) - 1, V.shape[1]
    reach = V[:-1, :, None] * (1 - a[:-1] ** 2)[:, None]
    first = J[: len(x) * units].reshape(len(x), units, outputs, -1)
    np.multiply(x[:, None, None], reach, out=first)
    for k in range(outputs):
        J[len(x) * units + k :: outputs, k] = a


def numpy_fit(X, Y, hidden, steps):
    """Nielsen's rule on a dense Jacobian, through JJ' where that is smaller."""
    network = start(X.shape[1], hidden, Y.shape[1])
    weights, split = network.weights, network.hidden_layer.size
    x, targets = np.vstack([X.T, np.ones(len(X))]), np.ascontiguousarray(Y.T)

    def forward(weights):
        a = np.ones((hidden + 1, len(X)))
        np.tanh(weights[:split].reshape(-1, hidden).T @ x, out=a[:-1])
        residuals = (targets - weights[split:].reshape(hidden + 1, -1).T @ a).ravel()
        return a, residuals, residuals @ residuals

    J = np.zeros((len(weights), *targets.shape))
    flat, dual = J.reshape(len(weights), -1), Y.size < len(weights)
    (a, residuals, error), damping = forward(weights), None
    for _ in range(steps):
        fill_jacobian(J, x, a, weights[split:].reshape(hidden + 1, -1))
        gram, gradient = dsyrk(1.0, flat.T, trans=int(not dual), lower=1), flat @ residuals
        damping, nu = damping or 1e-3 * np.einsum("wn,wn->w", flat, flat).max(), 2
        while True:
            damped = gram.copy(order="F")
            damped.ravel("K")[:: len(gram) + 1] += damping
            try:
                factor = cho_factor(damped, lower=True, overwrite_a=True, check_finite=False)
                step = cho_solve(factor, residuals if dual else gradient, check_finite=False)
                step = flat @ step if dual else step
                if (trial := forward(weights + step))[2] < error:
                    break
            except LinAlgError:
                pass
            damping, nu = damping * nu, 2 * nu
        gain = (error - trial[2]) / (step @ (gradient + damping * step))
        damping *= max(1 / 3, 1 - (2 * gain - 1) ** 3)
        weights, (a, residuals, error) = weights + step, trial
    return steps, error / Y.size


def same_course(ours, theirs):
    assert ours[0] == theirs[0]
    np.testing.assert_allclose(ours[1], theirs[1], rtol=1e-4, atol=1e-9)


def step_case(rows, inputs, hidden, outputs, steps, **targets):
    arguments = (*problem(rows, inputs, outputs), hidden, steps)
    return Case(
        work=f"LM, {steps} steps, {rows:,} rows, {inputs}-{hidden}-{outputs}",
        peer=NUMPY,
        ours=partial(fit, *arguments),
        theirs=partial(numpy_fit, *arguments),
        agree=same_course,
        **targets,
    )


def targets() -> Iterator[Case]:
    yield step_case(120, 8, 8, 1, 50, step=4, goal=6)
    yield step_case(20_000, 8, 12, 1, 20, step=4, goal=6)
    yield step_case(2_000, 16, 16, 4, 20, step=8, goal=12)
    yield step_case(5_000, 24, 24, 10, 4, step=20, goal=30)
