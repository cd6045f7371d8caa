"""The estimators of intrinsic dimension, and of risk beside it. A line here offers one through every interface."""
# ruff: noqa: I001  (tables have their columns in this order)

from marketdim.estimators.pca import PCA as PCA
from marketdim.estimators.autoencoder import Autoencoder as Autoencoder
from marketdim.estimators.isomap import Isomap as Isomap
from marketdim.estimators.correlation_dimension import CorrelationDimension as CorrelationDimension
from marketdim.estimators.local_pca import LocalPCA as LocalPCA
from marketdim.estimators.twonn import TwoNN as TwoNN
from marketdim.estimators.mle import MLE as MLE
from marketdim.estimators.pca_adjusted import AdjustedPCA as AdjustedPCA
from marketdim.estimators.concentration import Concentration as Concentration
from marketdim.estimators.correlations import Correlations as Correlations
from marketdim.estimators.volatility import Volatility as Volatility
from marketdim.estimators.fast import FastDimension as FastDimension
from marketdim.estimators.bets import Bets as Bets
from marketdim.estimators.learned import Learned as Learned
from marketdim.estimators.box_counting import BoxCounting as BoxCounting
