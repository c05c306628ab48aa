"""The stacked autoencoder of Wang et al. 2019. torch is imported only to fit or predict."""
