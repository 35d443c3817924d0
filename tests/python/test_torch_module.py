"""hypercol.torch, in an interpreter that has PyTorch."""

CHECKS = """
import torch
from hypercol.torch import SparseCode
torch.manual_seed(0)
torch.set_num_threads(2)

def check(layer, x, mask=None):
    '''The loss is nearly linear while no neuron joins or leaves the active set.'''
    x.requires_grad_()
    codes = layer(x, mask)
    slope = torch.randn_like(codes)
    (codes * slope).sum().backward()
    assert 0 < (codes != 0).float().mean() < 0.5
    for tensor in x, layer.weight:
        found, expected, start = [], [], tensor.detach().clone()
        for _ in range(12):
            direction, ends = torch.randn_like(tensor), []
            for sign in 1, -1:
                tensor.data = start + sign * 1e-3 * direction
                ends.append(layer(x, mask).detach())
            if all(torch.equal(end != 0, codes != 0) for end in ends):
                expected.append(((ends[0] - ends[1]).double() * slope).sum() / 2e-3)
                found.append((tensor.grad.double() * direction).sum())
        tensor.data = start
        assert len(found) >= 3
        found, expected = torch.stack(found), torch.stack(expected)
        assert (found - expected).norm() < 0.01 * expected.norm(), (found, expected)

exact = dict(tolerance=0, max_iterations=100, damping=0)
check(SparseCode(12, 16, alpha=0.7, signed=True, **exact), torch.randn(3, 12))
known = torch.rand(2, 1, 7, 6) > 0.2
check(SparseCode(2, 4, (4, 3), 2, alpha=0.8, **exact), torch.randn(2, 2, 7, 6), known)
check(SparseCode(1, 3, (3, 2, 3), normalize=False, **exact), torch.randn(2, 1, 3, 4, 4))

coder = SparseCode(1, 4, 4, 2, alpha=0.5)
model = torch.nn.Sequential(coder, torch.nn.Flatten(), torch.nn.Linear(64, 2))
x, labels, losses = torch.randn(16, 1, 8, 8), torch.arange(16) % 2, []
for _ in range(30):
    losses.append(torch.nn.functional.cross_entropy(model(x), labels))
    coder.weight.data -= 0.3 * torch.autograd.grad(losses[-1], coder.weight)[0]
assert losses[-1] < 0.9 * losses[0], losses
"""


def test_gradients_by_finite_differences(torch_python):
    torch_python(CHECKS)


def test_pytorch_may_come_second(torch_python):
    torch_python("""
        import hypercol, numpy as np
        coder, x = hypercol.SparseCoder(dictionary=np.eye(9), threads=2), 3 * np.eye(9)
        codes = coder.transform(x)
        import torch
        torch.set_num_threads(2)
        assert torch.ones(1 << 20).sum() == 1 << 20
        assert np.array_equal(coder.transform(x), codes) and codes.sum() == 18
    """)
