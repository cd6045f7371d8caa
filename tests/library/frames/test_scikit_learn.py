import pickle

import numpy as np
import pytest
from sklearn.base import clone
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import estimator_checks_generator

import marketdim
from marketdim.estimators import PCA
from marketdim.registry import ESTIMATORS
from tests.reference.planted import planted

EXEMPT = {
    "check_estimators_empty_data_messages": "the table is refused, but not in scikit-learn's words",
    "check_fit2d_1sample": "the table is refused, but not in scikit-learn's words",
    "check_array_api_input": "the estimators compute in NumPy alone",
}
POINTS = planted(4, 0.3, days=80, stocks=12)

each_class = pytest.mark.parametrize("kind", ESTIMATORS.values(), ids=ESTIMATORS)


@each_class
@pytest.mark.filterwarnings("ignore:.*does not inherit from")
def test_scikit_learns_own_checks(kind):
    checks = [check for _, check in estimator_checks_generator(kind()) if check.func.__name__ not in EXEMPT]
    for check in checks:
        check(kind())
    assert len(checks) > 30


@each_class
@pytest.mark.parametrize("shape", [(0, 3), (12, 0), (1, 10)])
def test_empty_tables_and_single_rows_are_refused(kind, shape):
    with pytest.raises(ValueError, match="rows"):
        kind().fit(np.ones(shape))


@each_class
def test_a_fit_survives_pickling_but_not_cloning(kind):
    fitted = kind().fit(POINTS)
    np.testing.assert_equal(pickle.loads(pickle.dumps(fitted)).values_, fitted.values_)
    assert not hasattr(copy := clone(fitted), "dimension_") and copy.get_params() == fitted.get_params()


@each_class
def test_a_class_gives_the_values_of_estimate(kind):
    values = kind().fit(POINTS).values_
    expected = marketdim.estimate(POINTS, list(values))
    np.testing.assert_allclose(list(values.values()), expected[list(values)], rtol=1e-5)


def test_a_pipeline_sets_its_parameters():
    pipeline = make_pipeline(StandardScaler(), PCA()).set_params(pca__variance_threshold=0.99)
    shares = np.linalg.eigvalsh(np.corrcoef(POINTS.T))[::-1].cumsum() / POINTS.shape[1]
    assert clone(pipeline).fit(POINTS)[-1].dimension_ == (shares < 0.99).sum() + 1 > PCA().fit(POINTS).dimension_
    with pytest.raises(ValueError, match="no parameter 'threshold'"):
        pipeline.set_params(pca__threshold=0.5)
