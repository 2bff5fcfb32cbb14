"""Cell BLAST's adversarial autoencoder. It imports PyTorch, so import it inside a function."""

from copy import deepcopy

import numpy as np
import torch
from torch import nn
from torch.nn.functional import softplus

from scgrid.core.types import Array, Matrix
from scgrid.methods.deep.device import task_device
from scgrid.methods.deep.posterior import LEAK, Encoder
from scgrid.numerics.blocks import row_slices

HIDDEN, BATCH_SIZE, LEARNING_RATE = 128, 128, 1e-3
ADVERSARY_WEIGHT, VALIDATION_SHARE = 1e-3, 0.1


class Autoencoder(nn.Module):
    def __init__(self, genes: int, dimensions: int) -> None:
        super().__init__()
        normalise = nn.BatchNorm1d(HIDDEN, eps=1e-3)
        self.encoder = nn.Sequential(_linear(genes, HIDDEN), normalise, nn.LeakyReLU(LEAK), _linear(HIDDEN, dimensions))
        self.decoder = nn.Sequential(_linear(dimensions, HIDDEN), nn.LeakyReLU(LEAK), _linear(HIDDEN, 2 * genes))
        self.adversary = nn.Sequential(_linear(dimensions, HIDDEN), nn.LeakyReLU(LEAK), _linear(HIDDEN, 1))

    def loss(self, values: torch.Tensor, latent: torch.Tensor) -> torch.Tensor:
        logits, log_dispersions = self.decoder(latent).chunk(2, dim=1)
        log_means = logits.log_softmax(dim=1) + values.sum(dim=1, keepdim=True).clamp(min=1e-8).log()
        fooling = softplus(-self.adversary(latent)).mean()
        return negative_binomial_loss(values, log_means, log_dispersions) + ADVERSARY_WEIGHT * fooling

    def adversary_loss(self, latent: torch.Tensor) -> torch.Tensor:
        """It learns to tell the cells from draws of a standard normal."""
        missed = softplus(-self.adversary(torch.randn_like(latent))) + softplus(self.adversary(latent))
        return ADVERSARY_WEIGHT * missed.mean()

    def frozen_encoder(self) -> Encoder:
        first, norm, _, last = self.encoder
        gains = norm.weight / (norm.running_var + norm.eps).sqrt()
        parts = first.weight.T * gains, (first.bias - norm.running_mean) * gains + norm.bias, last.weight.T, last.bias
        return Encoder(*(np.ascontiguousarray(part.detach().cpu().numpy(), np.float64) for part in parts))


def _linear(inputs: int, outputs: int) -> nn.Linear:
    layer = nn.Linear(inputs, outputs)
    nn.init.trunc_normal_(layer.weight, std=0.01, a=-0.02, b=0.02)
    nn.init.zeros_(layer.bias)
    return layer


def negative_binomial_loss(
    values: torch.Tensor, log_means: torch.Tensor, log_dispersions: torch.Tensor
) -> torch.Tensor:
    """The mean negative log likelihood. Only the first term is needed where a value is zero."""
    dispersions, log_odds = log_dispersions.clamp(-20, 12).exp(), log_means - log_dispersions
    stored = values.nonzero(as_tuple=True)
    counts, theta = values[stored], dispersions[stored]
    gammas = theta.lgamma() + (counts + 1).lgamma() - (counts + theta).lgamma()
    total = (dispersions * softplus(log_odds)).sum() + (counts * softplus(-log_odds[stored]) + gammas).sum()
    return total / values.numel()


def train_encoder(matrix: Matrix, *, dimensions: int, epochs: int, patience: int, seed: int) -> Encoder:
    """The encoder of the epoch with the lowest loss on cells that were set aside."""
    device, random = task_device(), np.random.default_rng(seed)
    torch.manual_seed(seed)
    model = Autoencoder(matrix.shape[1], dimensions).to(device)
    coder, adversary = (
        torch.optim.RMSprop(parameters, LEARNING_RATE, alpha=0.9)
        for parameters in ([*model.encoder.parameters(), *model.decoder.parameters()], model.adversary.parameters())
    )
    validation, training = np.split(random.permutation(matrix.shape[0]), [round(VALIDATION_SHARE * matrix.shape[0])])

    def encoded(rows: Array, *, noisy: bool) -> tuple[torch.Tensor, torch.Tensor]:
        block = matrix[rows]
        values = torch.from_numpy(block.toarray()).to(device)
        block.data = np.log1p(random.poisson(block.data) if noisy else block.data).astype(np.float32)
        return values, model.encoder(torch.from_numpy(block.toarray()).to(device))

    lowest, best_epoch, best = np.inf, 0, deepcopy(model.state_dict())
    for epoch in range(epochs):
        model.train()
        for rows in np.array_split(random.permutation(training), -(-len(training) // BATCH_SIZE)):
            values, latent = encoded(rows, noisy=True)
            _step(adversary, model.adversary_loss(latent.detach()))
            _step(coder, model.loss(values, latent))
        model.eval()
        with torch.no_grad():
            parts = [validation[part] for part in row_slices(len(validation), 1, BATCH_SIZE)]
            loss = sum(len(rows) * float(model.loss(*encoded(rows, noisy=False))) for rows in parts)
        if loss <= lowest:
            lowest, best_epoch, best = loss, epoch, deepcopy(model.state_dict())
        elif epoch - best_epoch >= patience:
            break
    model.load_state_dict(best)
    return model.frozen_encoder()


def _step(optimiser: torch.optim.Optimizer, loss: torch.Tensor) -> None:
    optimiser.zero_grad()
    loss.backward()
    optimiser.step()
