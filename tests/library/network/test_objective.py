import pytest
import torch

from marketdim.network.objective import loss, penalty_gradient, spectrum


def test_the_loss_on_a_worked_example():
    rows, outputs = torch.tensor([[1.0, 0.0], [0.0, 0.0]]), torch.zeros(2, 2)
    codes = torch.tensor([[3.0, -4.0], [0.03, 0.04]])  # the second is under the floor of 0.2
    assert loss(rows, codes, outputs, 0.1).item() == pytest.approx((0.5 + 0.1 * 7 / 5 + 0.1 * 0.07 / 0.2) / 2)


def test_the_written_out_gradient_is_autograds():
    codes = torch.randn(50, 8, dtype=torch.float64, generator=torch.Generator().manual_seed(0))
    codes *= torch.logspace(-3, 1, 50)[:, None]
    codes[0] = codes[:, 0] = 0
    ours = torch.empty_like(codes)
    penalty_gradient(codes, out=ours)
    (50 * loss(torch.zeros(50, 1), codes.requires_grad_(), torch.zeros(50, 1), 1)).backward()
    torch.testing.assert_close(ours, codes.grad)


def test_the_spectrum_averages_sorted_magnitudes():
    rows, codes = torch.ones(2, 5), torch.tensor([[1.0, -5.0, 2.0], [3.0, 0.0, -4.0]])
    assert spectrum(rows, codes, rows).tolist() == [4.5, 2.5, 0.5]


@pytest.mark.parametrize("output", [0, 3, torch.inf, torch.nan])
def test_a_network_that_rebuilds_nothing_has_no_spectrum(output):
    assert spectrum(torch.ones(2, 5), torch.ones(2, 3), torch.full((2, 5), output)).isnan().all()
