"""Maps from many columns to few. Each method's `fit` returns a function that places any points, seen or new."""

METHODS = ("pca", "mds", "isomap", "sammon", "cca", "cda", "kohonen", "autoencoder")
