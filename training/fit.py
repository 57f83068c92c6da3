"""The optimisation loop that every stage shares, and its losses."""

import time
from collections.abc import Callable
from pathlib import Path

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from training.simulation.shots import Shots

_CHECKPOINT_EVERY = 500
_LOSS_STRIDE = 4
_CPU_HAS_BFLOAT16 = torch.cpu.get_capabilities().get("avx512_bf16", False)


def fit(
    network: nn.Module,
    loss_of_batch: Callable[[], Tensor],
    checkpoint: Path,
    steps: int,
    learning_rate: float,
    backbone_rate: float,
) -> None:
    """Train for `steps`, carrying on from `checkpoint` if it exists."""
    groups: list[list[Tensor]] = [[], []]
    for name, parameter in network.named_parameters():
        groups["backbone" in name].append(parameter)
    optimiser = torch.optim.AdamW(
        [{"params": group} for group in groups], weight_decay=0.03, fused=True
    )
    done = 0
    if checkpoint.exists():
        saved = torch.load(checkpoint, map_location="cpu")
        network.load_state_dict(saved["network"])
        done = saved["step"]
        if done < steps:
            optimiser.load_state_dict(saved["optimiser"])
    network.train()
    started, losses = time.monotonic(), []
    for step in range(done + 1, steps + 1):
        # Seeded by step, so that a resumed run sees the same batches.
        torch.manual_seed(torch.initial_seed() // 2**24 * 2**24 + step)
        pace = min(step / (0.05 * steps), 1.01 - step / steps)
        for group, rate in zip(optimiser.param_groups, (learning_rate, backbone_rate), strict=True):
            group["lr"] = rate * pace
        loss = loss_of_batch()
        optimiser.zero_grad()
        loss.backward()
        nn.utils.clip_grad_norm_(network.parameters(), 2)
        optimiser.step()
        losses.append(loss.detach())
        if step % _CHECKPOINT_EVERY == 0 or step == steps:
            state = {
                "network": network.state_dict(),
                "optimiser": optimiser.state_dict(),
                "step": step,
            }
            torch.save(state, checkpoint.with_suffix(".partial"))
            checkpoint.with_suffix(".partial").replace(checkpoint)
            mean, elapsed = torch.stack(losses).mean(), time.monotonic() - started
            print(
                f"{checkpoint.stem}: step {step}/{steps}, loss {mean:.4f}, {elapsed:.0f} s",
                flush=True,
            )
            losses.clear()
    network.eval()


def mask_loss(logits: Tensor, target: Tensor, trust: Tensor) -> Tensor:
    """Cross-entropy, plus overlap per picture, so that a small plume counts like a big one."""
    target, trust = F.avg_pool2d(target, _LOSS_STRIDE), F.avg_pool2d(trust, _LOSS_STRIDE)
    logits = F.interpolate(logits.float(), target.shape[-2:], mode="bilinear")
    entropy = F.binary_cross_entropy_with_logits(logits, target, trust)
    found, each = logits.sigmoid() * trust, (1, 2, 3)
    # The slack gives a false patch in a clear picture a cost too.
    slack = 12
    overlap = (2 * (found * target).sum(each) + slack) / (
        (found + target * trust).sum(each) + slack
    )
    return entropy + 0.5 * (1 - overlap).mean()


def run(network: nn.Module, planes: Tensor) -> Tensor:
    """The forward pass, in half precision where that is quicker."""
    with torch.autocast(
        planes.device.type, torch.bfloat16, enabled=planes.is_cuda or _CPU_HAS_BFLOAT16
    ):
        return network(planes.contiguous(memory_format=torch.channels_last))


def evidence_loss(network: nn.Module, shots: Shots) -> Tensor:
    smoke, looks = run(network, shots.planes).chunk(2, 1)
    return mask_loss(smoke, shots.smoke, shots.trust) + 0.5 * mask_loss(
        looks, shots.looks, shots.looks_trust
    )
