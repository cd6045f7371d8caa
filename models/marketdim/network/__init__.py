"""The sparse autoencoder of Bahadur and Paffenroth (2019), "Dimension Estimation Using Autoencoders"."""
