"""scikit-learn's z-scoring, in a form that can be saved."""

from sklearn import preprocessing


class StandardScaler(preprocessing.StandardScaler):
    """Gives each feature zero mean and unit variance over the training rows."""

    saved_attributes = ("mean_", "scale_", "n_features_in_")

    def __init__(self) -> None:
        super().__init__()
