import pytest
import torch

from marketdim.network import fast
from marketdim.network.objective import loss, spectrum


def with_autograd(rows, sparsity, steps):
    """The same small network, with separate biases, autograd and torch's own optimiser."""
    leading = torch.eye(rows.shape[1], dtype=rows.dtype)[:64]
    same = leading[:, :64]
    split, merge = torch.cat([leading, -leading]), torch.cat([same, -same], dim=1)
    weights = [each.clone().requires_grad_() for each in (split, merge, same, same, merge.T, split.T)]
    biases = [rows.new_zeros(len(each), requires_grad=True) for each in weights]
    optimizer = torch.optim.SGD(weights + biases, lr=0.03, momentum=0.9)

    def layer(index, values):
        return values @ weights[index].T + biases[index]

    def forward():
        codes = layer(2, layer(1, layer(0, rows).relu()))
        return codes, layer(5, layer(4, layer(3, codes)).relu())

    for _ in range(steps):
        optimizer.zero_grad()
        loss(rows, *forward(), sparsity).backward()
        optimizer.step()
    return spectrum(rows, *forward())


@pytest.mark.parametrize("rows, axes", [(60, 59), (60, 5), (100, 80), (200, 70), (16, 8), (7, 1)])
@pytest.mark.parametrize("sparsity, steps", [(0.02, 40), (0.1, 7)])
def test_written_out_training_is_autograds(rows, axes, sparsity, steps):
    scores = torch.randn(2, rows, axes, dtype=torch.float64, generator=torch.Generator().manual_seed(0)) / axes**0.5
    scores[:, 0] /= 20  # a row under the penalty's floor
    expected = torch.stack([with_autograd(window, sparsity, steps) for window in scores])
    torch.testing.assert_close(fast.train(scores, sparsity, steps), expected, rtol=0, atol=1e-10)


def test_a_diverging_window_stays_out_of_its_batch_mates():
    scores = torch.randn(3, 20, 19, generator=torch.Generator().manual_seed(0)) / 19**0.5
    expected = fast.train(scores)
    scores[1] *= 1000
    spectra = fast.train(scores)
    assert spectra[1].isnan().all()
    assert torch.equal(spectra[::2], expected[::2])
