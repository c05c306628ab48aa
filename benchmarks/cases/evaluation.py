"""Applying a forest, and scoring."""

import numpy as np
from sklearn.ensemble import RandomForestClassifier
from sklearn.metrics import roc_auc_score
from timing import Case

import shaftwise as sw
from shaftwise.evaluation.metrics import macro_auroc


def others():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(20_011, 30))
    y = (X[:, :5] + rng.normal(size=(len(X), 5))).argmax(axis=1)
    ours = sw.ForestClassifier(random_state=0, n_jobs=1).fit(X[:1000], y[:1000])
    theirs = RandomForestClassifier(200, random_state=0).fit(X[:1000], y[:1000])
    for rows in (11, len(X)):
        yield Case(
            work=f"Forest probabilities, {rows:,} rows",
            peer="scikit-learn",
            ours=lambda rows=rows: ours.predict_proba(X[:rows]),
            theirs=lambda rows=rows: theirs.predict_proba(X[:rows]),
            agree=np.testing.assert_allclose,
        )
    truth, scores = y[:, None] == np.arange(5), ours.predict_proba(X)
    yield Case(
        work=f"Macro AUROC, {len(X):,} rows",
        peer="scikit-learn",
        ours=lambda: macro_auroc(truth, scores, np.ones((len(X), 1)))[0],
        theirs=lambda: roc_auc_score(truth, scores),
        agree=np.testing.assert_allclose,
    )
