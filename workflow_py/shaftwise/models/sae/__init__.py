"""The stacked autoencoder of Wang et al. 2019. torch is imported only to fit or predict."""

from shaftwise.models.sae.classifier import SAEClassifier

__all__ = ["SAEClassifier"]
