from tests.markets import import_prices, made_up_prices
from tests.serving import answer


def described(client, **parameters):
    return {each["name"]: each["description"] for each in answer(client, "/v1/series", **parameters)}


def test_descriptions_state_the_universes_own_parameters(own_client):
    usual = described(own_client)  # the default universe does not exist yet
    assert usual["pca_variance"] == "The fewest principal components that explain 90% of the variance."
    options = "--window", 30, "--variance-threshold", 0.995, "--cumulative-threshold", 0.8, "--neighbours", 7
    import_prices(made_up_prices(days=35), "mine", *options)
    own = described(own_client)
    for name in ("pca", "isomap"):
        assert "at least 2% of" in own[f"{name}_share"]
        assert "up to 80% of" in own[f"{name}_cumulative"]
        assert "explain 99.5% of" in own[f"{name}_variance"]
    assert "explain 99.5% of" in own["local_pca"]
    assert "its 7 nearest" in own["mle"]
    assert (described(own_client, universe="mine"), described(own_client, universe="sp500")) == (own, usual)
